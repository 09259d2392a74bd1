# Installs local-executor, and the name `lex` for it, without elevation. For Windows PowerShell 5.1 and later.
# The script is one block, which PowerShell reads to its end before it runs any of it: cut short, it does nothing.
& {
  [CmdletBinding(PositionalBinding = $false)]
  param(
    # The release to install; the latest by default.
    [string]$Version = $env:LEX_INSTALL_VERSION,
    # Where to put it; ~\.local\bin by default.
    [string]$Dir = $env:LEX_INSTALL_DIR,
    # Get the files from URL/, or from URL/vX.Y.Z/ with -Version.
    [string]$Mirror = $env:LEX_INSTALL_MIRROR,
    # Install this file, and download nothing.
    [string]$Program,
    # Add the folder to PATH, or leave PATH alone, without asking.
    [switch]$ModifyPath,
    [switch]$NoModifyPath
  )
  $ErrorActionPreference = 'Stop'
  $ProgressPreference = 'SilentlyContinue'

  # `deno task package` fills this in.
  $repository = ''
  $name = 'local-executor'
  $fromAClone = 'Run "deno task install" in a clone'

  function Get-Target {
    # The registry names the machine's CPU; the variable names the emulated one in an emulated process.
    $cpu = $env:PROCESSOR_ARCHITECTURE
    if ($env:OS -eq 'Windows_NT') {
      $cpu = (Get-ItemProperty 'HKLM:\SYSTEM\CurrentControlSet\Control\Session Manager\Environment').PROCESSOR_ARCHITECTURE
    }
    switch ("$cpu") {
      'AMD64' { 'x86_64-pc-windows-msvc' }
      'ARM64' { 'aarch64-pc-windows-msvc' }
      default { throw "There is no Windows build for the CPU '$cpu'. On Linux and macOS, run install.sh." }
    }
  }

  function Get-Source {
    $number = $Version -replace '^(v|latest$)'
    if ($number -notmatch '^(\d[\w.+-]*)?$') { throw "'$Version' is not a version. Give one such as 1.2.3." }
    if ($Mirror -and $number) { return "$($Mirror.TrimEnd('/'))/v$number" }
    if ($Mirror) { return $Mirror.TrimEnd('/') }
    if (-not $repository) {
      throw "This copy of the script belongs to no release, and there may be none yet. $fromAClone, or name a -Mirror."
    }
    if ($number) { "$repository/releases/download/v$number" } else { "$repository/releases/latest/download" }
  }

  function Get-Sha256($Path) { (Get-FileHash -Algorithm SHA256 -LiteralPath $Path).Hash }

  function Save-Download($Url, $Path, $IfAbsent) {
    # Not Invoke-WebRequest, whose -OutFile takes brackets in a path for wildcards.
    try { [Net.WebClient]::new().DownloadFile($Url, $Path) }
    catch {
      $cause = $_.Exception.InnerException
      if ($IfAbsent -and $cause -is [Net.WebException] -and [int]$cause.Response.StatusCode -eq 404) { throw $IfAbsent }
      throw "Could not download $Url. Check the version, the mirror and the network. Nothing was changed. $_"
    }
  }

  function Save-Program($Stage) {
    $archive = "$name-$(Get-Target).zip"
    $source = Get-Source
    Write-Host "Downloading $source/$archive"
    if ($PSVersionTable.PSVersion.Major -lt 6) {
      [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
    }
    $sums, $zip = (Join-Path $Stage 'SHA256SUMS'), (Join-Path $Stage $archive)
    $absent = "There is no release yet at $source. $fromAClone."
    if ($Version -match '\d') { $absent = "There is no release $Version at $source. Check the version." }
    Save-Download "$source/SHA256SUMS" $sums "$absent Nothing was changed."
    Save-Download "$source/$archive" $zip
    $actual = Get-Sha256 $zip
    if ((Get-Content -LiteralPath $sums) -notcontains "$actual  $archive") {
      throw "The SHA-256 of $archive is $actual, which SHA256SUMS does not list for it. Nothing was changed."
    }
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    [IO.Compression.ZipFile]::ExtractToDirectory($zip, $Stage)
  }

  # Windows lets a running program be renamed, but neither overwritten nor deleted.
  function Move-IntoPlace($From, $To) {
    $aside = "$To.$([guid]::NewGuid()).old"
    if ([IO.File]::Exists($To)) { [IO.File]::Move($To, $aside) }
    try { [IO.File]::Move($From, $To) }
    catch {
      if ([IO.File]::Exists($aside)) { [IO.File]::Move($aside, $To) }
      throw
    }
  }

  function Get-Named($Pattern) { @(Get-ChildItem -LiteralPath $Dir -Force | Where-Object Name -Match $Pattern) }

  function Test-OnPath($List) {
    $folders = $List -split [IO.Path]::PathSeparator | ForEach-Object { [Environment]::ExpandEnvironmentVariables($_) }
    ($folders -replace '[\\/]+$') -contains $Dir
  }

  function Test-Agreed($Question) {
    if (-not [Environment]::UserInteractive -or [Console]::IsInputRedirected) { return $false }
    try { (Read-Host "$Question [Y/n]") -match '^(y|$)' } catch { $false }
  }

  function Add-ToUserPath {
    # Read and written unexpanded, so that entries such as %USERPROFILE%\bin stay as they are.
    $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
    $path = $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames')
    if (-not (Test-OnPath $path)) { $key.SetValue('Path', "$Dir;$path".TrimEnd(';'), 'ExpandString') }
    # Setting any variable this way tells Explorer to read them all again.
    [Environment]::SetEnvironmentVariable('LEX_INSTALLING', '1', 'User')
    [Environment]::SetEnvironmentVariable('LEX_INSTALLING', [NullString]::Value, 'User')
    $env:PATH = "$Dir;$env:PATH"
    Write-Host "$Dir is on PATH in new terminals."
  }

  if (-not $Dir) { $Dir = [IO.Path]::Combine($HOME, '.local', 'bin') }
  $Dir = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Dir).TrimEnd('\', '/')
  $extension = if ($Program) { [IO.Path]::GetExtension($Program) } else { '.exe' }
  $stage = [IO.Directory]::CreateDirectory([IO.Path]::Combine($Dir, ".$name.$([guid]::NewGuid())")).FullName
  try {
    $staged = Join-Path $stage "$name$extension"
    if ($Program) { Copy-Item -LiteralPath $Program $staged } else { Save-Program $stage }

    # A `lex` is ours if it is a copy of the program that is being replaced.
    $earlier = @(Get-Named "^$name\.(exe|cmd)$")
    $earlierHashes = @($earlier | ForEach-Object { Get-Sha256 $_.FullName })
    $aliases = @(Get-Named '^lex(\.(exe|cmd|bat|com|ps1))?$')
    $ours = @($aliases | Where-Object { -not $_.PSIsContainer -and $earlierHashes -contains (Get-Sha256 $_.FullName) })
    $command = if ($ours.Count -eq $aliases.Count) { 'lex' } else { $name }
    if ($command -eq 'lex') { [IO.File]::Copy($staged, (Join-Path $stage "lex$extension")) }
    else { Write-Host "The lex in $Dir is another program, and stays as it is." }
    foreach ($each in @($name, $command) | Select-Object -Unique) {
      Move-IntoPlace (Join-Path $stage "$each$extension") (Join-Path $Dir "$each$extension")
    }
    # What was set aside, now or earlier, and an install of the other kind, which could come first in PATHEXT.
    @(Get-Named "^($name|lex)\.(exe|cmd)\.[-\w]{36}\.old$") + @($earlier + $ours | Where-Object Extension -NE $extension) |
      ForEach-Object { Remove-Item -LiteralPath $_.FullName -Force -ErrorAction SilentlyContinue }
  }
  finally { Remove-Item -LiteralPath $stage -Recurse -Force }
  Write-Host "Installed $name in $Dir"

  if (-not (Test-OnPath $env:PATH)) {
    # An upgrade does not ask again.
    if ($ModifyPath -or (-not $NoModifyPath -and -not $earlier -and (Test-Agreed "Add $Dir to PATH?"))) { Add-ToUserPath }
    else {
      Write-Host "$Dir is not on PATH. To put it there, run this script with -ModifyPath."
      $command = "& '$((Join-Path $Dir "$command$extension") -replace "'", "''")'"
    }
  }
  Write-Host "Next, run: $command setup"
} @args
