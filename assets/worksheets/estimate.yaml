# A scenario. All but `tasks` and `pass_rate` are for one task.
version: 1
# planner_model: NAME   # without this line, your `planner_model` setting is used
tasks: 1
change_tokens: # the code that the planner would write; a line is about 10 tokens
packet_tokens: # what it writes to delegate
pass_rate: # the share of tasks that end accepted, from 0 to 1
extra_turns: 0 # calls after the first, such as show, repair or apply
context_tokens: 100000 # what each of those rereads from the cache
audit_input_tokens: 0
audit_output_tokens: 0
local_seconds: 0
