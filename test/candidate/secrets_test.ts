import assert from "node:assert/strict";
import { keptVariables } from "../../src/candidate/environment.ts";
import { grantMasker } from "../../src/candidate/mask_grants.ts";
import { mayHoldSecrets, redact } from "../../src/workspace/secrets.ts";
import { Project } from "../support/project.ts";

Deno.test("mayHoldSecrets() knows dotenv files from their examples and from source", () => {
  const secret = [
    ".env",
    ".env.production",
    ".ENV.local",
    "prod.env",
    ".envrc",
    ".netrc",
    "id_ed25519",
    ".npmrc",
  ];
  const plain = [
    ".env.example",
    ".env.local.sample",
    "example.env",
    ".env.d.ts",
    "env.py",
    ".environment",
    "id_rsa.pub",
  ];
  assert.deepEqual([...secret, ...plain].filter(mayHoldSecrets), secret);
});

for (
  const [text, want] of [
    ["//host/:_authToken=abc\r\nfund=false\r\n", "fund=false\r\n"],
    ['npmScopes:\n  a:\n    npmAuthToken: "abc"\n', "npmScopes:\n  a:\n"],
    ["[http]\n\textraheader = AUTHORIZATION: basic abc\n", "[http]\n"],
    ["[credential]\n\thelper = !echo password=abc\n", "[credential]\n"],
    ["url = https://me:abc@host/r\ninit-author-name=Me\n", "url = https://host/r\ninit-author-name=Me\n"],
  ]
) {
  Deno.test(`redact() ${JSON.stringify(text)}`, () => assert.equal(redact(text!), want));
}

Deno.test("keptVariables() keeps what finds a toolchain, and nothing unknown or secret", () => {
  const kept = { PATH: "/bin", LC_ALL: "C", CARGO_HOME: "/c", SystemRoot: "C:\\Windows" };
  const dropped = {
    CARGO_REGISTRY_TOKEN: "x",
    LC_SECRET: "x",
    SSH_AUTH_SOCK: "/s",
    DATABASE_URL: "x",
    GOFLAGS: "-x=https://a:b@c",
  };
  assert.deepEqual(keptVariables({ ...kept, ...dropped }), kept);
});

Deno.test("grantMasker() masks a value however it is spelled, and leaves a short one", async () => {
  await using project = await Project.create();
  Object.assign(project.env, { A: 'p@ss "word"', B: "first line\nsecond line", C: "1" });
  const mask = grantMasker(
    await project.job({
      grants: { [project.root]: { ports: [], env: ["A", "B", "C", "UNSET"], read: [], write: [] } },
    }),
  );
  assert.equal(
    mask('p@ss "word", p@ss \\"word\\", p%40ss%20%22word%22, second line, 1 failed'),
    "[A], [A], [A], [B], 1 failed",
  );
});
