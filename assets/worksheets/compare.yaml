# Do each task twice, from the same commit and in a fresh session: by the planner alone, and with lex.
# Copy the counts from your agent's own usage report, audits and failed tries included.
version: 1
# planner_model: NAME   # without this line, your `planner_model` setting is used
pairs:
  - task: # a name
    planner_only:
      input: # tokens that did not come from the cache
      output: # tokens
      cached: # tokens read from the cache
      seconds: # from the request to the result
      passed: # true or false
    hybrid:
      input:
      output:
      cached:
      seconds:
      passed:
      local_seconds: # the part of `seconds` in which this machine worked
