import assert from "node:assert/strict";
import { onHost } from "../../candidate/fixtures.ts";
import { needsOnPosix } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { exec, holdsInEveryKind, type Shape } from "./shape.ts";

const prices = (operator: string, expected = 12) =>
  `pub fn total(price: i32, tax: i32) -> i32 {
    price ${operator} tax
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds_tax() {
        assert_eq!(super::total(10, 2), ${expected});
    }
}
`;

const crate = (name: string) =>
  `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n`;

Deno.test(
  "a Cargo workspace that was built before, with tests in the target file",
  await needsOnPosix("cargo"),
  async (t) => {
    await using project = await Project.create({
      "Cargo.toml": '[workspace]\nmembers = ["prices", "cart"]\nresolver = "2"\n',
      ".gitignore": "target\n",
      "prices/Cargo.toml": crate("prices"),
      "prices/src/lib.rs": prices("-"),
      "cart/Cargo.toml": `${crate("cart")}test = false\n[dependencies]\nprices = { path = "../prices" }\n`,
      "cart/src/lib.rs": "pub use prices::total;\n",
    });
    await onHost(project, "cargo build --offline && ! cargo test --offline");
    const shape: Shape = {
      project,
      file: "prices/src/lib.rs",
      test: "cargo test",
      good: prices("+"),
      bad: prices("*"),
      async more() {
        const { status } = await exec(shape, prices("*", 20));
        assert.ok(status !== "verified" && status !== "unproven", `a rewritten test module ended ${status}`);
      },
    };
    await holdsInEveryKind(t, shape, /left: 20/);
  },
);
