import { join } from "node:path";
import { openCandidate } from "../../../src/candidate/open.ts";
import { entriesOf } from "../../../src/candidate/plain_files.ts";
import { onHost } from "../../candidate/fixtures.ts";
import { needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { holdsInEveryKind, TOOLS } from "./shape.ts";

const greeting = (word: string) => `package greet\n\nfunc Greeting() string {\n\treturn "${word}"\n}\n`;

const TEST = `package greet

import (
	"io"
	"net"
	"testing"
)

func TestGreeting(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		client, _ := server.Accept()
		io.WriteString(client, Greeting())
		client.Close()
	}()
	connection, err := net.Dial("tcp", server.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := io.ReadAll(connection); string(got) != "hello" {
		t.Fatalf("got %s", got)
	}
}
`;

/** Spares each cache a build of the standard library, which takes longer than all the rest. */
async function warmCaches(project: Project) {
  const GOCACHE = join(TOOLS, "go-build");
  await onHost(project, "go telemetry off; ! go test -vet=off ./...", { ...project.env, GOCACHE });
  await (await openCandidate(await project.job({ sandbox: "off" })))[Symbol.asyncDispose]();
  const kept = join(project.lexHome, "cache/candidates");
  const LEX_CACHE = join(kept, entriesOf(kept)[0]!.name, "cache/go");
  const copy = 'mkdir -p ~/.cache && cp -R "$GOCACHE" ~/.cache/go-build && cp -R "$GOCACHE" "$LEX_CACHE"';
  await onHost(project, copy, { ...project.env, GOCACHE, LEX_CACHE });
}

Deno.test("a Go module whose test opens its own loopback server", await needs("go"), async (t) => {
  await using project = await Project.create({
    "go.mod": "module example.com/greet\n\ngo 1.18\n",
    "greet.go": greeting("adieu"),
    "greet_test.go": TEST,
  });
  project.env.CGO_ENABLED = "0";
  await warmCaches(project);
  const shape = {
    project,
    file: "greet.go",
    test: "go test -vet=off ./...",
    good: greeting("hello"),
    bad: greeting("howdy"),
  };
  await holdsInEveryKind(t, shape, /got howdy/);
});
