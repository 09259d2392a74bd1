import assert from "node:assert/strict";
import { onHost } from "../../candidate/fixtures.ts";
import { warmGoCache } from "../../support/go_cache.ts";
import { needsOnPosix } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { holdsInEveryKind } from "./shape.ts";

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

Deno.test("a Go module whose test opens its own loopback server", await needsOnPosix("go"), async (t) => {
  await using project = await Project.create({
    "go.mod": "module example.com/greet\n\ngo 1.18\n",
    "greet.go": greeting("adieu"),
    "greet_test.go": TEST,
  });
  await warmGoCache(project);
  // The user's own run leaves a build of the old code in their cache.
  await onHost(project, 'mkdir ~/.cache && cp -R "$LEX_HOME"/cache/candidates/*/cache/go ~/.cache/go-build');
  assert.match(await onHost(project, "! go test -vet=off ./..."), /got adieu/);
  const shape = {
    project,
    file: "greet.go",
    test: "go test -vet=off ./...",
    good: greeting("hello"),
    bad: greeting("howdy"),
  };
  await holdsInEveryKind(t, shape, /got howdy/);
});
