# In $PROFILE: local-executor completions powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName lex, local-executor -ScriptBlock {
  param($Word, $Command, $Cursor)
  $earlier = @($Command.CommandElements | Select-Object -Skip 1 |
    Where-Object { $_.Extent.EndOffset -lt $Cursor } | ForEach-Object { $_.Extent.Text })
  local-executor __complete ":$Word" @earlier 2>$null | ForEach-Object {
    $offer, $description = $_ -split "`t"
    if (-not $description) { $description = $offer }
    [System.Management.Automation.CompletionResult]::new($offer, $offer, 'ParameterValue', $description)
  }
}
