import { provide } from "./tools/provide.ts";

/**
 * Options for `Deno.test` that skip it, visibly, where one of these outside programs neither works nor can be
 * installed. In CI nothing is skipped: the test runs, and fails.
 */
export async function needs(...programs: string[]): Promise<{ ignore: boolean }> {
  return skipUnless((await Promise.all(programs.map(provide))).every(Boolean));
}

/** As `needs`, for a test that hands commands to sh. Windows skips it. */
export const needsOnPosix = (...programs: string[]): Promise<{ ignore: boolean }> =>
  Deno.build.os === "windows" ? Promise.resolve({ ignore: true }) : needs(...programs);

export const skipUnless = (available: boolean): { ignore: boolean } => ({
  ignore: !available && !Deno.env.get("LEX_TEST_NO_SKIP"),
});

/** Polls until `condition` gives something, for tests that must not depend on the machine's speed. */
export async function eventually<T>(
  condition: () => T | Promise<T>,
  what = "the condition",
): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline;) {
    const value = await condition();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  throw new Error(`Gave up waiting for ${what}`);
}
