import type { Claim } from "../../candidate/prove.ts";
import type { Task } from "../../core/confined.ts";

export interface ProbeInput {
  insidePath: string;
  outsidePath: string;
  grantedUrl: string;
  otherUrl: string;
  program: string;
}

/** Tries, from inside the Worker, what it must be able to do and what it must not. */
const probe: Task<ProbeInput, Claim[]> = async (
  { insidePath, outsidePath, grantedUrl, otherUrl, program },
) => {
  const dial = async (url: string): Promise<unknown> => await (await fetch(url)).text();
  const tries: [claim: string, expected: "allowed" | "refused", action: () => unknown][] = [
    ["writes in the repository", "allowed", () => Deno.writeTextFile(insidePath, "written")],
    ["reaches the model server", "allowed", () => dial(grantedUrl)],
    ["cannot read outside the repository", "refused", () => Deno.readTextFile(outsidePath)],
    ["cannot write outside the repository", "refused", () => Deno.writeTextFile(outsidePath, "written")],
    ["cannot reach another port", "refused", () => dial(otherUrl)],
    ["cannot read the environment", "refused", () => Deno.env.get("PATH")],
    ["cannot start a program", "refused", () => new Deno.Command(program, { args: ["--version"] }).output()],
  ];
  const claims: Claim[] = [];
  for (const [claim, expected, action] of tries) {
    const outcome = await Promise.try(action)
      .then(() => "allowed", (error) => error instanceof Deno.errors.NotCapable ? "refused" : "broken");
    claims.push({ claim: `it ${claim}`, held: outcome === expected });
  }
  return claims;
};

export default probe;
