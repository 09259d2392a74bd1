import { serveTasks } from "../../src/core/confined.ts";

const outcome = (action: () => unknown) => Promise.try(action).then(() => "allowed", (error) => error.name);

async function probe({ inside, outside, server, other }, host) {
  return {
    writeInside: await outcome(() => Deno.writeTextFile(inside, "x")),
    writeOutside: await outcome(() => Deno.writeTextFile(outside, "x")),
    readOutside: await outcome(() => Deno.readTextFile(outside)),
    server: await outcome(async () => await (await fetch(`${server}/api/version`)).text()),
    otherPort: await outcome(async () => await (await fetch(`${other}/api/version`)).text()),
    environment: await outcome(() => Deno.env.get("PATH")),
    subprocess: await outcome(() => new Deno.Command(Deno.execPath(), { args: ["--version"] }).output()),
    host: await host.double(21),
  };
}

serveTasks({ probe: () => Promise.resolve({ default: probe }) });
