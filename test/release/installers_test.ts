import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/release/project.ts";
import { shellQuote } from "../../src/core/platform.ts";
import { runProcess } from "../../src/core/process.ts";
import { needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { ReleaseServer, standIn } from "./release_server.ts";

const posix = { ignore: Deno.build.os === "windows" };
const FOLDER = "my [new] bin's";

const INSTALLERS = {
  "install.sh": {
    options: posix,
    argv: ["sh"],
    flag: (name: string) => `--${name}`,
    suffix: "",
    triple: Deno.build.target,
  },
  "install.ps1": {
    options: await needs("pwsh"),
    argv: ["pwsh", "-NoProfile", "-NonInteractive", "-File"],
    flag: (name: string) => `-${name.replaceAll("-", "")}`,
    suffix: ".exe",
    triple: `${Deno.build.arch}-pc-windows-msvc`,
  },
};

/** A user's machine, with release 1.0.0 published and its installer saved. */
async function machine(installer: keyof typeof INSTALLERS) {
  const { argv, flag } = INSTALLERS[installer];
  const stack = new AsyncDisposableStack();
  const [server, project] = [stack.use(new ReleaseServer()), stack.use(await Project.create())];
  const script = (await server.publish("1.0.0")).get(installer)!.toString();
  await project.write({ [installer]: script });
  const env = Object.assign(project.env, {
    SHELL: "/bin/sh",
    PROCESSOR_ARCHITECTURE: Deno.build.arch === "aarch64" ? "ARM64" : "AMD64",
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
  });
  const run = (command: string[], input?: string) => runProcess(command, { env, cwd: project.root, input });
  return {
    server,
    project,
    script,
    run,
    install: (...args: string[]) => run([...argv, installer, flag("dir"), FOLDER, ...args]),
    read: (name: string) => project.read(join(FOLDER, name)),
    names: () => [...Deno.readDirSync(project.path(FOLDER))].map(({ name }) => name).sort(),
    /** Puts stand-ins for system programs first on PATH. */
    async pretend(programs: Record<string, string>) {
      await Deno.mkdir(project.path("system"), { recursive: true });
      for (const [name, body] of Object.entries(programs)) {
        await Deno.writeTextFile(project.path(`system/${name}`), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
      }
      env.PATH = `${project.path("system")}:${env.PATH}`;
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

for (const [installer, { options, flag, suffix, triple }] of Object.entries(INSTALLERS)) {
  const [lex, program] = [`lex${suffix}`, `local-executor${suffix}`];

  Deno.test(
    `${installer} installs, upgrades and goes back a version, in a path with spaces`,
    options,
    async () => {
      await using m = await machine(installer);
      const fresh = await m.install();
      assert.equal(fresh.code, 0, fresh.output);
      assert.match(fresh.stdout, /is not on PATH[^]*Next, run: .*lex(\.exe)?' setup/);
      assert.equal(await m.read(lex), standIn("1.0.0", triple));

      assert.match((await m.install(flag("version"), "1.1.0")).stderr, /There is no release 1\.1\.0/);
      await m.server.publish("1.1.0");
      for (const [args, version] of [[[], "1.1.0"], [[flag("version"), "v1.0.0"], "1.0.0"]] as const) {
        const { code, output } = await m.install(...args);
        assert.equal(code, 0, output);
        assert.deepEqual(m.names(), [lex, program]);
        for (const name of m.names()) assert.equal(await m.read(name), standIn(version, triple));
      }
    },
  );

  const faults: [string, RegExp, Buffer | undefined, RegExp][] = [
    ["a wrong checksum", /\.(zip|tar\.gz)$/, Buffer.from("other bytes"), /The SHA-256 of/],
    ["an archive with no checksum", /SHA256SUMS/, Buffer.from("\n"), /The SHA-256 of/],
    ["a missing archive", /\.(zip|tar\.gz)$/, undefined, /Could not download/],
    ["a project with no release", /./, undefined, /There is no release yet/],
  ];
  for (const [fault, files, bytes, message] of faults) {
    Deno.test(`${installer} keeps the installed program on ${fault}`, options, async () => {
      await using m = await machine(installer);
      await m.project.write({ [join(FOLDER, program)]: "earlier" });
      m.server.spoil(files, bytes);
      const { code, stderr } = await m.install();
      assert.equal(code, 1);
      assert.match(stderr, message);
      assert.deepEqual([m.names(), await m.read(program)], [[program], "earlier"]);
    });
  }

  Deno.test(`${installer} of a clone needs a mirror, and overwrites no other lex`, options, async () => {
    await using m = await machine(installer);
    await Deno.copyFile(join(ROOT, "installers", installer), m.project.path(installer));
    await m.project.write({ [join(FOLDER, lex)]: "the lexer" });
    assert.match((await m.install()).stderr, /belongs to no release/);

    const { stdout } = await m.install(
      flag("mirror"),
      `${m.server.url}/releases/download/`,
      flag("version"),
      "1.0.0",
    );
    assert.match(stdout, /is another program[^]*local-executor(\.exe)?' setup/);
    assert.deepEqual([await m.read(lex), await m.read(program)], ["the lexer", standIn("1.0.0", triple)]);
  });
}

Deno.test(
  "install.sh does nothing when it is cut short, and works through a pipe when whole",
  posix,
  async () => {
    await using m = await machine("install.sh");
    const whole = m.script.trimEnd();
    const lastLines = Array.from({ length: 16 }, (_, index) => whole.length - 1 - index);
    for (const length of [...lastLines, 400, 2000, 4000, 6000]) await m.run(["sh"], whole.slice(0, length));
    assert.deepEqual([...Deno.readDirSync(m.project.home)], []);
    await m.run(["sh"], whole);
    assert.equal((await m.run([join(m.project.home, ".local/bin/lex")])).stdout, "1.0.0\n");
  },
);

Deno.test(
  "install.ps1 does nothing when it is cut short, and works through iex",
  await needs("pwsh"),
  async () => {
    await using m = await machine("install.ps1");
    m.project.env.LEX_INSTALL_DIR = FOLDER;
    const command = `$text = (Get-Content -Raw install.ps1).TrimEnd()
    1..$text.LastIndexOf('}') | Where-Object { $_ % 200 -eq 0 -or $_ -gt $text.Length - 60 } |
      ForEach-Object { try { $text.Substring(0, $_) | Invoke-Expression } catch {} }
    "cut: $(Test-Path -LiteralPath $env:LEX_INSTALL_DIR)"
    $text | Invoke-Expression`;
    assert.match(
      (await m.run(["pwsh", "-NoProfile", "-NonInteractive", "-Command", command])).stdout,
      /^cut: False/,
    );
    assert.deepEqual(m.names(), ["lex.exe", "local-executor.exe"]);
  },
);

Deno.test("install.ps1 -Program replaces a release with a launcher script", await needs("pwsh"), async () => {
  await using m = await machine("install.ps1");
  await m.project.write({
    [`${FOLDER}/lex.exe`]: "ours",
    [`${FOLDER}/local-executor.exe`]: "ours",
    "new.cmd": "@rem",
  });
  const { code, output } = await m.install("-Program", "new.cmd");
  assert.equal(code, 0, output);
  assert.deepEqual(m.names(), ["lex.cmd", "local-executor.cmd"]);
});

const uname = (system: string, cpu: string) => `[ "$1" = -s ] && echo ${system} || echo ${cpu}`;
const systems: [string, Record<string, string>, string | RegExp][] = [
  ["Linux on arm64", { uname: uname("Linux", "aarch64"), ldd: "echo GNU libc" }, "aarch64-unknown-linux-gnu"],
  ["an Intel Mac", { uname: uname("Darwin", "x86_64"), sysctl: "exit 1" }, "x86_64-apple-darwin"],
  ["Apple silicon", { uname: uname("Darwin", "arm64"), sysctl: "echo 0" }, "aarch64-apple-darwin"],
  ["Rosetta", { uname: uname("Darwin", "x86_64"), sysctl: "echo 1" }, "aarch64-apple-darwin"],
  [
    "musl",
    { uname: uname("Linux", "x86_64"), ldd: "echo musl libc >&2; exit 1" },
    /uses musl, and lex needs glibc/,
  ],
  ["another CPU", { uname: uname("Linux", "riscv64") }, /no build for the CPU riscv64/],
  ["Git Bash", { uname: uname("MINGW64_NT-10.0", "x86_64") }, /Run install\.ps1/],
];
for (const [system, programs, want] of systems) {
  Deno.test(`install.sh on ${system}`, posix, async () => {
    await using m = await machine("install.sh");
    await m.pretend(programs);
    const { code, stderr } = await m.install();
    if (typeof want === "string") return assert.equal(await m.read("lex"), standIn("1.0.0", want));
    assert.match(stderr, want);
    assert.deepEqual([code, existsSync(m.project.path(FOLDER))], [1, false]);
  });
}

Deno.test("install.sh keeps the installed program when the new one does not start", posix, async () => {
  await using m = await machine("install.sh");
  await m.install();
  await m.server.publish("1.1.0", () => "#!/bin/sh\nexit 1\n");
  assert.match((await m.install()).stderr, /does not start on this machine/);
  assert.equal(await m.read("lex"), standIn("1.0.0", Deno.build.target));
});

Deno.test("install.sh changes the profile only when told to, and once", posix, async () => {
  await using m = await machine("install.sh");
  const profile = join(m.project.home, ".profile");
  await m.install();
  assert.ok(!existsSync(profile));
  await Deno.writeTextFile(profile, "OWN=1");
  await m.install("--modify-path");
  const once = await Deno.readTextFile(profile);
  await m.install("--modify-path");
  assert.equal(await Deno.readTextFile(profile), once);
  assert.equal((await m.run(["sh", "-c", '. "$HOME/.profile"; echo "$OWN"; lex'])).stdout, "1\n1.0.0\n");

  m.project.env.PATH = `${m.project.path(FOLDER)}:${m.project.env.PATH}`;
  assert.match((await m.install()).stdout, /bin's\nNext, run: lex setup\n$/);
});

const hasTerminal = Deno.build.os === "linux" ? await needs("script") : { ignore: true };
for (const [answer, agreed] of [["\n", true], ["n\n", false]] as const) {
  Deno.test(
    `install.sh asks once on a terminal, and takes ${JSON.stringify(answer)}`,
    hasTerminal,
    async () => {
      await using m = await machine("install.sh");
      const piped = ["script", "-qec", `cat install.sh | sh -s -- --dir ${shellQuote(FOLDER)}`, "/dev/null"];
      assert.match((await m.run(piped, answer)).output, /to PATH in .*\[Y\/n\]/);
      assert.doesNotMatch((await m.run(piped, "y\n")).output, /\[Y\/n\]/);
      assert.equal(existsSync(join(m.project.home, ".profile")), agreed);
    },
  );
}

for (const args of [["--version", "../1"], ["--mirror"], ["--dri", "bin"]]) {
  Deno.test(`install.sh refuses ${args.join(" ")}`, posix, async () => {
    await using m = await machine("install.sh");
    assert.deepEqual([(await m.install(...args)).code, existsSync(m.project.path(FOLDER))], [1, false]);
  });
}
