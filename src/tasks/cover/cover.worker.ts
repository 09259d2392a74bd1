import type { Task } from "../../core/confined.ts";
import { workerSyntax } from "../../syntax/worker_syntax.ts";
import type { CoverHost, CoverInput, CoverOutcome } from "./host.ts";
import { CoverRounds } from "./rounds.ts";
import { kitFor } from "./style.ts";
import { TestFile } from "./test_file.ts";

/** Writes the tests of one function. */
const coverSubject: Task<CoverInput, CoverOutcome, CoverHost> = async (input, host, signal) => {
  const file = new TestFile(await kitFor(workerSyntax(host), input.desk, input.subject, input.source));
  return await new CoverRounds(file, input, host, signal).run();
};

export default coverSubject;
