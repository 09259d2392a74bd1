import { fileWith, type Task } from "../sets/task.ts";
import { say } from "../tools.ts";
import { judge, passes, Workshop } from "../workshop.ts";

/** Whether every task fails as it is given, and passes with the original code. */
export async function checkTasks(tasks: Task[], signal: AbortSignal): Promise<boolean> {
  await using workshop = new Workshop();
  let sound = 0;
  for (const task of tasks) {
    const project = await workshop.open(task);
    const passesAsGiven = await passes(project, task.holdout ?? task.test, signal);
    await project.write({ [task.path]: fileWith(task, task.right) });
    const solved = await judge(project, task, signal);
    const fault = passesAsGiven
      ? "passes unsolved"
      : !solved.passed
      ? `fails solved:\n${solved.output}`
      : task.suite && !await passes(project, task.suite, signal) && "fails its held-back tests solved";
    say(`${task.id}: ${fault || "sound"}`);
    if (!fault) sound++;
  }
  say(`${sound} of ${tasks.length} tasks are sound`);
  return sound === tasks.length;
}
