import assert from "node:assert/strict";
import { ImportFinder } from "../../src/edit/code/find_import.ts";
import { followImports } from "../../src/edit/code/follow_imports.ts";
import { intentOf } from "../../src/packet/intent.ts";
import { syntax } from "./support.ts";

const finderIn = (files: Record<string, string> = {}) =>
  new ImportFinder(syntax, {
    paths: () => Promise.resolve(Object.keys(files)),
    text: (path) => Promise.resolve(files[path]),
  });

const go = (imports: string, body: string) => `package a\n\n${imports}\n\nfunc f(p string) {\n\t${body}\n}\n`;

/** In `text`, «old→new» is the edit, and ‹old→new› is what must follow from it. */
const FOLLOWING: [name: string, path: string, text: string, project?: object, offered?: string[]][] = [
  [
    "a standard package takes the place of another",
    "a.go",
    go('import (\n\t"fmt"\n\t‹"io/ioutil"→"os"›\n)', "fmt.Println(«ioutil→os».ReadFile(p))"),
  ],
  [
    "a package from outside goes with its group",
    "a.go",
    go(
      'import (\n\t"fmt"\n‹\n\t"github.com/pkg/errors" // old\n→›)',
      'fmt.Println(«errors→fmt».Errorf("errors"))',
    ),
  ],
  ["a parameter is no package", "a.go", "package a\n\nfunc f(url T) { g(«1→url.Host») }\n"],
  [
    "a variable hides a package only after its declaration",
    "a.go",
    go('import ‹"fmt"→(\n\t"fmt"\n\t"path"\n)›', "path := «p→path.Clean(p)»\n\tfmt.Println(path)"),
  ],
  [
    "a variable of the same package needs no import",
    "a.go",
    "package a\n\nfunc f() { «println→log.Print»(1) }\n",
    { "b.go": "package a\n\nvar log = newLogger()\n" },
  ],
  [
    "the project's own package wins over the standard one",
    "a.go",
    go('import ‹"fmt"→(\n\t"fmt"\n\n\t"example.com/m/log"\n)›', "«println→log.Print»(fmt.Sprint(p))"),
    { "c/b.go": go('import "example.com/m/log"', "log.Print(p)") },
  ],
  [
    "names leave a list, though prose still has them",
    "a.py",
    'from typing import ‹Dict, List, →›Optional\n\n\ndef f(a: «List→list»[int]) -> Optional[«Dict→dict»]:\n    """List the keys."""\n',
  ],
  ["a quoted type keeps its import", "a.py", 'from typing import List\n\na: «List→list»\nb: "List[int]"\n'],
  ["an import that was unused before stays", "a.py", "import plugin\n\nrun()  # «plugin→it» registers\n"],
  [
    "the use tells a standard name from the project's namesake",
    "a.py",
    "‹import pytz→from datetime import timezone\nfrom zoneinfo import ZoneInfo›\n\nz = «pytz.utc, pytz.timezone→timezone.utc, ZoneInfo»('UTC')\n",
    { "b.py": "from pytz import timezone\n\ntimezone('UTC')\n" },
  ],
  ["a built-in is not imported", "a.py", "a = «g→filter»(1)\n", {
    "b.py": "from lib import filter\nfilter(1)\n",
  }],
  [
    "a local is not imported",
    "a.py",
    "def f():\n    for json in g():\n        h(«1→json.name», «a→Path»=1)\n",
  ],
  [
    "another function's local hides nothing",
    "a.py",
    "import os\n‹→import json\n›\n\ndef f(json):\n    return os.sep\n\n\ndef g(a):\n    return «repr→json.dumps»(a)\n",
  ],
  [
    "a relative import is written anew",
    "pkg/sub/a.py",
    "import os\n‹→from ..util import clean\n›\n«str→clean»(os.sep)\n",
    { "pkg/b.py": "from .util import clean\nclean(1)\n" },
  ],
  [
    "a name that nothing imports yet comes from its module",
    "a.py",
    "from lib import ‹old→new›\n\n«old→new»(1)\n",
    { "lib.py": "def old(a): ...\ndef new(a): ...\n" },
  ],
  [
    "a name from two places is left alone",
    "a.py",
    "«g→load»(1)\n",
    { "b.py": "from json import load\nload(1)\n", "c.py": "from yaml import load\nload(1)\n" },
  ],
  [
    "an offer is taken only if it is used",
    "a.py",
    "import os\n‹→import numpy as np\n›\n«sum→np.sum»(os.sep)\n",
    {},
    ["import numpy as np", "import sys"],
  ],
  [
    "a path is written from the file's own folder",
    "src/deep/a.ts",
    'import lib‹, { old }→› from "lib";\n‹→import { fresh } from "../util.ts";\n›\n«old→fresh»(lib, «1→new URL(lib)»);\n',
    { "src/b.js": 'import { fresh } from "./util.ts";\nimport { URL } from "whatwg";\nfresh(new URL(1));\n' },
  ],
  [
    "a destructured name is local",
    "a.ts",
    "function f({ fresh }: T) {\n  return «1→fresh()»;\n}\n",
    { "b.ts": 'import { fresh } from "x";\nfresh();\n' },
  ],
  [
    "Rust's library is known",
    "a.rs",
    "use std::collections::{‹BTreeMap, →›HashSet‹→, HashMap›};\n\nfn f(a: «BTreeMap→HashMap»<u8, HashSet<u8>>) {}\n",
  ],
  [
    "Java's library is known",
    "A.java",
    "import java.util.‹Vector→ArrayList›;\n\nclass A {\n  Object a = new «Vector→ArrayList»<>();\n}\n",
  ],
];

for (const [name, path, marked, project, offered = []] of FOLLOWING) {
  Deno.test(`followImports(): ${name}`, async () => {
    const version = (edit: string, imports: string) =>
      marked.replace(/«(.*?)→(.*?)»/gs, edit).replace(/‹(.*?)→(.*?)›/gs, imports);
    const file = { path, original: version("$1", "$1"), text: version("$2", "$1") };
    const tools = { syntax, finder: finderIn(project), intent: intentOf({ goal: "" }) };
    assert.equal(await followImports(file, offered, tools), version("$2", "$2"));
  });
}

for (
  const [name, text, statement] of [
    ["datetime", "datetime.now()", "from datetime import datetime"],
    ["datetime", "datetime.date.today()", "import datetime"],
    ["urllib", "urllib.parse.quote(a)", "import urllib.parse"],
    ["date", "def f(date: date): ...", "from datetime import date"],
    ["time", "class A:\n    def time(self):\n        return time.time()", "import time"],
    ["os", "def f():\n    import os\n    return os.sep", undefined],
    ["os", "import os\nos.sep", undefined],
    ["string", "print(string)", undefined],
    ["re", "[re.a for re in b]", undefined],
  ]
) {
  Deno.test(`importFor(${name}) in ${JSON.stringify(text)}`, async () => {
    assert.equal(await finderIn().importFor(name, { path: "a.py", text }), statement);
  });
}
