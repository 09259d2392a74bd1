/** One class with three methods in each language, and a new version of the middle one, flush left. */
export interface Sample {
  path: string;
  symbol: string;
  text: string;
  method: string;
  /** The method's one line of work, before and after. */
  line: [string, string];
  shell?: [open: string, close: string];
}

const js = (path: string, type = ""): Sample => ({
  path,
  symbol: "Box.size",
  text:
    `import { a } from "./a.js";\n\nexport class Box {\n  open() {\n    a();\n  }\n\n  /** How many. */\n  size()${type} {\n    return 0;\n  }\n\n  shut() {\n    a(1);\n  }\n}\n`,
  method: `size()${type} {\n  return 42;\n}`,
  line: ["return 0;", "return 42;"],
  shell: ["class Box {", "}"],
});

export const SAMPLES: Sample[] = [
  {
    path: "box.py",
    symbol: "Box.size",
    text:
      `import os\n\n\nclass Box(Base):\n    def open(self):\n        os.sync()\n\n    @cached\n    def size(self):\n        """How many."""\n        return 0\n\n    def shut(self):\n        os.abort()\n`,
    method: "def size(self):\n    return 42",
    line: ["return 0", "return 42"],
    shell: ["class Box:", ""],
  },
  js("box.js"),
  js("box.ts", ": number"),
  js("box.tsx", ": number"),
  {
    path: "box.go",
    symbol: "Box.size",
    text:
      `package box\n\nimport "os"\n\ntype Box struct{}\n\nfunc (b *Box) open() {\n\tos.Exit(1)\n}\n\n// How many.\nfunc (b *Box) size() int {\n\treturn 0\n}\n\nfunc (b *Box) shut() {\n\tos.Exit(2)\n}\n`,
    method: "func (b *Box) size() int {\n    return 42\n}",
    line: ["return 0", "return 42"],
  },
  {
    path: "box.rs",
    symbol: "Box::size",
    text:
      `use std::fmt;\n\npub struct Box;\n\nimpl Box {\n    fn open(&self) {\n        a();\n    }\n\n    /// How many.\n    #[inline]\n    pub fn size(&self) -> u8 {\n        return 0;\n    }\n\n    fn shut(&self) {\n        b();\n    }\n}\n`,
    method: "fn size(&self) -> u8 {\n    return 42;\n}",
    line: ["return 0;", "return 42;"],
    shell: ["impl Box {", "}"],
  },
  {
    path: "Box.java",
    symbol: "Box.size",
    text:
      `package box;\n\nimport java.util.List;\n\npublic class Box extends Base {\n    void open() {\n        a();\n    }\n\n    /** How many. */\n    @Override\n    public int size() {\n        return 0;\n    }\n\n    void shut() {\n        b();\n    }\n}\n`,
    method: "public int size() {\n    return 42;\n}",
    line: ["return 0;", "return 42;"],
    shell: ["public class Box {", "}"],
  },
  {
    path: "box.c",
    symbol: "size",
    text:
      `#include <stdio.h>\n\nvoid open(void) {\n    a();\n}\n\n/* How many. */\nint size(void) {\n    return 0;\n}\n\nvoid shut(void) {\n    b();\n}\n`,
    method: "int size(void) {\n    return 42;\n}",
    line: ["return 0;", "return 42;"],
  },
  {
    path: "box.hpp",
    symbol: "Box::size",
    text:
      `#ifndef BOX_H\n#define BOX_H\n#include <vector>\n\nnamespace shop {\n\nclass Box : public Base {\npublic:\n    void open() {\n        a();\n    }\n\n    // How many.\n    [[nodiscard]] int size() const {\n        return 0;\n    }\n\nprivate:\n    void shut() {\n        b();\n    }\n};\n\n}\n#endif\n`,
    method: "int size() const {\n    return 42;\n}",
    line: ["return 0;", "return 42;"],
    shell: ["class Box {", "};"],
  },
  {
    path: "box.cpp",
    symbol: "Box.size",
    text:
      `#include "box.h"\n\nnamespace shop {\n\nvoid Box::open() {\n    a();\n}\n\n// How many.\nint Box::size() const {\n    return 0;\n}\n\nvoid Box::shut() {\n    b();\n}\n\n}  // namespace shop\n`,
    method: "int Box::size() const {\n    return 42;\n}",
    line: ["return 0;", "return 42;"],
    shell: ["namespace shop {", "}"],
  },
  {
    path: "Box.cs",
    symbol: "Box.size",
    text:
      `using System;\n\nnamespace Shop\n{\n    public class Box : Base\n    {\n        void open()\n        {\n            a();\n        }\n\n        /// <summary>How many.</summary>\n        [Pure]\n        public int size()\n        {\n            return 0;\n        }\n\n        void shut()\n        {\n            b();\n        }\n    }\n}\n`,
    method: "public int size()\n{\n    return 42;\n}",
    line: ["return 0;", "return 42;"],
    shell: ["public class Box\n{", "}"],
  },
  {
    path: "box.rb",
    symbol: "Box.size",
    text:
      `require "set"\n\nmodule Shop\n  class Box < Base\n    def open\n      a\n    end\n\n    # How many.\n    def size\n      return 0\n    end\n\n    private\n\n    def shut\n      b\n    end\n  end\nend\n`,
    method: "def size\n    return 42\nend",
    line: ["return 0", "return 42"],
    shell: ["class Box", "end"],
  },
  {
    path: "Box.php",
    symbol: "Box.size",
    text:
      `<?php\n\nnamespace Shop;\n\nuse Lib\\Base;\n\nclass Box extends Base\n{\n    public function open()\n    {\n        a();\n    }\n\n    /** How many. */\n    #[Pure]\n    public function size(): int\n    {\n        return 0;\n    }\n\n    public function shut()\n    {\n        b();\n    }\n}\n`,
    method: "public function size(): int\n{\n    return 42;\n}",
    line: ["return 0;", "return 42;"],
    shell: ["class Box\n{", "}"],
  },
  {
    path: "Box.kt",
    symbol: "Box.size",
    text:
      `package box\n\nimport shop.Base\n\nclass Box : Base() {\n    fun open() {\n        a()\n    }\n\n    /** How many. */\n    @Pure\n    override fun size(): Int {\n        return 0\n    }\n\n    fun shut() {\n        b()\n    }\n}\n`,
    method: "override fun size(): Int {\n    return 42\n}",
    line: ["return 0", "return 42"],
    shell: ["class Box {", "}"],
  },
  {
    path: "Box.swift",
    symbol: "Box.size",
    text:
      `import Foundation\n\nclass Box: Base {\n    func open() {\n        a()\n    }\n\n    /// How many.\n    @objc\n    public func size() -> Int {\n        return 0\n    }\n\n    func shut() {\n        b()\n    }\n}\n`,
    method: "func size() -> Int {\n    return 42\n}",
    line: ["return 0", "return 42"],
    shell: ["class Box {", "}"],
  },
  {
    path: "Box.vue",
    symbol: "size",
    text:
      `<template>\n  <p @click="open">Box</p>\n</template>\n\n<script setup lang="ts">\nimport { a } from "./a.js";\n\nfunction open() {\n  a();\n}\n\n/** How many. */\nfunction size() {\n  return 0;\n}\n\nfunction shut() {\n  a(1);\n}\n</script>\n`,
    method: "function size() {\n  return 42;\n}",
    line: ["return 0;", "return 42;"],
  },
  {
    path: "Box.svelte",
    symbol: "size",
    text:
      `<script>\n\tfunction open() {\n\t\ta();\n\t}\n\n\t/** How many. */\n\tfunction size() {\n\t\treturn 0;\n\t}\n\n\tfunction shut() {\n\t\ta(1);\n\t}\n</script>\n\n{#if a}\n\t<p on:click={() => open()}>Box</p>\n{/if}\n`,
    method: "function size() {\n  return 42;\n}",
    line: ["return 0;", "return 42;"],
  },
  {
    path: "box.sh",
    symbol: "size",
    text:
      `#!/bin/bash\nset -e\n\nopen() {\n  a\n}\n\n# How many.\nsize() {\n  return 0\n}\n\nshut() {\n  b\n}\n\nopen "$@"\n`,
    method: "size() {\n    return 42\n}",
    line: ["return 0", "return 42"],
  },
];
