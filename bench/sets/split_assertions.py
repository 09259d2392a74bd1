"""Prints the HumanEval tasks of the named file as JSON, each with the assertions that may be shown."""

import ast
import builtins
import gzip
import json
import sys

MAX_SHOWN = 3


def stands_alone(statement):
    names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return isinstance(statement, ast.Assert) and names - set(dir(builtins)) == {"candidate"}


def as_unittest(test, entry_point):
    for node in ast.walk(test):
        if isinstance(node, ast.Name) and node.id == "candidate":
            node.id = entry_point
    if isinstance(test, ast.Compare) and [type(op) for op in test.ops] == [ast.Eq]:
        return f"self.assertEqual({ast.unparse(test.left)}, {ast.unparse(test.comparators[0])})"
    return f"self.assertTrue({ast.unparse(test)})"


def with_shown(task):
    check = next(node for node in ast.parse(task["test"]).body if getattr(node, "name", "") == "check")
    assertions = [statement.test for statement in check.body if stands_alone(statement)]
    shown = assertions[: min(MAX_SHOWN, len(assertions) // 2)]
    return {**task, "shown": [as_unittest(test, task["entry_point"]) for test in shown]}


with gzip.open(sys.argv[1], "rt") as lines:
    json.dump([with_shown(json.loads(line)) for line in lines], sys.stdout)
