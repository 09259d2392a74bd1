import assert from "node:assert/strict";
import { GIB } from "../../src/core/units.ts";
import { detectHardware } from "../../src/machine/detect.ts";
import { diskAt, requireRoom } from "../../src/machine/disk.ts";
import type { System } from "../../src/machine/system.ts";

/** `answers` holds files by path, and commands' output by a part of their command line. */
function systemOf(os: System["os"], answers: Record<string, string>): System {
  const children = (folder: string) =>
    Object.keys(answers).filter((path) => path.startsWith(`${folder}/`)).map((path) =>
      path.slice(folder.length + 1).split("/")[0]!
    );
  return {
    os,
    arch: "x86_64",
    cores: 8,
    usableBytes: 12 * 2 ** 30,
    run: (argv) =>
      Promise.resolve(Object.entries(answers).find(([key]) => argv.join(" ").includes(key))?.[1]),
    read: (path) => Promise.resolve(answers[path]),
    list: (folder) => Promise.resolve([...new Set(children(folder))]),
  };
}

const LINUX = {
  "/proc/meminfo": "MemTotal:       67108864 kB\nMemFree:         1203344 kB\n",
  "/proc/cpuinfo":
    "processor\t: 0\nvendor_id\t: AuthenticAMD\nmodel name\t: AMD Ryzen 9 7950X 16-Core Processor\n",
};
const SMI = "addressing_mode --format";
const OLD_SMI = "memory.total,name --format";
const card = (index: number, files: Record<string, string | number>) =>
  Object.fromEntries(
    Object.entries(files).map(([name, text]) => [`/sys/class/drm/card${index}/device/${name}`, `${text}\n`]),
  );
const mac = (cpu: string, gib: number, more = {}) => ({
  "machdep.cpu.brand_string": `machdep.cpu.brand_string: ${cpu}\n`,
  "hw.memsize": `hw.memsize: ${gib * GIB}\n`,
  ...more,
});
const windows = (report: object) => ({
  powershell: JSON.stringify({
    cpu: "Intel(R) Core(TM) i7-13700K  ",
    installed: 32 * GIB,
    visible: 28 * GIB,
    ...report,
  }) + "\r\n",
});

const cases: [
  name: string,
  os: System["os"],
  answers: Record<string, string>,
  ramGib: number,
  gpus: string[],
  guess?: RegExp,
][] = [
  ["a server with no GPU", "linux", LINUX, 64, []],
  [
    "a container's limit",
    "linux",
    { ...LINUX, "/proc/self/cgroup": "0::/\n", "/sys/fs/cgroup/memory.max": `${4 * GIB}\n` },
    4,
    [],
  ],
  [
    "a limit on an ancestor cgroup",
    "linux",
    {
      ...LINUX,
      "/proc/self/cgroup": "0::/user.slice/app.scope\n",
      "/sys/fs/cgroup/user.slice/memory.max": `${12 * GIB}\n`,
      "/sys/fs/cgroup/user.slice/app.scope/memory.max": "max\n",
    },
    12,
    [],
  ],
  [
    "cgroup v1 with no limit",
    "linux",
    {
      ...LINUX,
      "/proc/self/cgroup": "9:memory:/docker/3f2a\n",
      "/sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
    },
    64,
    [],
  ],
  [
    "two NVIDIA cards",
    "linux",
    {
      ...LINUX,
      ...card(0, { vendor: "0x10de" }),
      [SMI]: "24564, NVIDIA GeForce RTX 4090, None\n12288, NVIDIA GeForce RTX 3060, None\n",
    },
    64,
    ["nvidia dedicated 24", "nvidia dedicated 12"],
  ],
  ["an old NVIDIA driver", "linux", { ...LINUX, [OLD_SMI]: "8192, GeForce GTX 1080\n" }, 64, [
    "nvidia dedicated 8",
  ]],
  ["a DGX Spark", "linux", { ...LINUX, [SMI]: "[N/A], NVIDIA GB10, ATS\n" }, 64, ["nvidia unified 48"]],
  [
    "a card whose memory is N/A",
    "linux",
    { ...LINUX, [SMI]: "[N/A], NVIDIA A100-SXM4-40GB, None\n" },
    64,
    [],
    /A100.*not counted/,
  ],
  [
    "an NVIDIA card with no driver",
    "linux",
    { ...LINUX, ...card(0, { vendor: "0x10de" }) },
    64,
    [],
    /driver/,
  ],
  ["a Jetson", "linux", { ...LINUX, "/etc/nv_tegra_release": "# R36 (release), REVISION: 4.0\n" }, 64, [
    "nvidia unified 48",
  ]],
  [
    "an AMD card beside the CPU's own",
    "linux",
    {
      ...LINUX,
      ...card(0, { vendor: "0x1002", device: "0x164e", mem_info_vram_total: 2 * GIB }),
      ...card(1, { vendor: "0x1002", device: "0x744c", mem_info_vram_total: 25753026560 }),
      "/sys/class/drm/card1-DP-1/status": "connected\n",
    },
    64,
    ["amd integrated 2", "amd dedicated 24"],
  ],
  [
    "Strix Halo",
    "linux",
    {
      ...LINUX,
      ...card(0, {
        vendor: "0x1002",
        device: "0x1586",
        mem_info_vram_total: GIB,
        mem_info_gtt_total: 47 * GIB,
      }),
    },
    64,
    ["amd unified 48"],
  ],
  [
    "Intel's three kinds",
    "linux",
    {
      ...LINUX,
      ...card(0, { vendor: "0x8086" }),
      ...card(1, { vendor: "0x8086", "tile0/physical_vram_size_bytes": "0x300000000" }),
      ...card(2, { vendor: "0x8086", "drm/card2/lmem_total_bytes": 16 * GIB }),
    },
    64,
    ["intel integrated 0", "intel dedicated 12", "intel dedicated 16"],
  ],
  [
    "WSL2",
    "linux",
    {
      ...LINUX,
      "/proc/sys/kernel/osrelease": "6.6.87.2-microsoft-standard-WSL2\n",
      "/usr/lib/wsl/lib/nvidia-smi": "16376, NVIDIA GeForce RTX 4080, None\n",
    },
    64,
    ["nvidia dedicated 16"],
  ],
  ["a Linux that answers nothing", "linux", {}, 12, []],
  [
    "Apple silicon",
    "darwin",
    mac("Apple M3", 16, { "iogpu.wired_limit_mb": "iogpu.wired_limit_mb: 0\n" }),
    16,
    ["apple unified 12"],
    /Metal/,
  ],
  [
    "a raised Metal limit",
    "darwin",
    mac("Apple M4 Max", 128, { "iogpu.wired_limit_mb": "iogpu.wired_limit_mb: 122880\n" }),
    128,
    ["apple unified 120"],
  ],
  [
    "Apple silicon before macOS 26",
    "darwin",
    mac("Apple M3", 24, { "kern.osproductversion": "kern.osproductversion: 15.6\n" }),
    24,
    ["apple unified 16"],
    /Metal/,
  ],
  ["an Intel Mac", "darwin", mac("Intel(R) Core(TM) i9-9880H CPU @ 2.30GHz", 32), 32, []],
  [
    "Windows, by the registry",
    "windows",
    windows({
      present: ["AMD Radeon RX 7800 XT", "Intel(R) UHD Graphics 770", "Microsoft Remote Display Adapter"],
      cards: [
        { name: "NVIDIA GeForce GTX 970", memory: 4 * GIB },
        { name: "AMD Radeon RX 7800 XT", memory: [0, 0, 0, 0, 4, 0, 0, 0] },
        { name: "Intel(R) UHD Graphics 770", memory: null },
      ],
    }),
    32,
    ["amd dedicated 16", "intel integrated 0"],
  ],
  [
    "a Windows APU with a carve-out",
    "windows",
    windows({
      present: ["AMD Radeon 780M Graphics"],
      cards: [{ name: "AMD Radeon 780M Graphics", memory: 4 * GIB }],
    }),
    32,
    ["amd integrated 4"],
  ],
  [
    "Windows with nvidia-smi",
    "windows",
    {
      ...windows({ present: ["NVIDIA GeForce RTX 4070"], cards: [] }),
      [SMI]: "12282, NVIDIA GeForce RTX 4070, None\r\n",
    },
    32,
    ["nvidia dedicated 12"],
  ],
  [
    "a PowerShell that is locked down",
    "windows",
    { powershell: "Access is denied." },
    12,
    [],
    /graphics cards could not be read/,
  ],
];
for (const [name, os, answers, ramGib, gpus, guess] of cases) {
  Deno.test(`detectHardware() reads ${name}`, async () => {
    const found = await detectHardware({}, systemOf(os, answers));
    assert.equal(found.memoryBytes / GIB, ramGib);
    assert.deepEqual(
      found.gpus.map((gpu) => `${gpu.vendor} ${gpu.kind} ${Math.round(gpu.memoryBytes / GIB)}`),
      gpus,
    );
    assert.match(found.guesses.join(" "), guess ?? /^$/);
  });
}

Deno.test("detectHardware() finds this machine's memory, and the disk of OLLAMA_MODELS", async () => {
  const models = `${import.meta.dirname}/not/made/yet`;
  const found = await detectHardware({ ...Deno.env.toObject(), OLLAMA_MODELS: models });
  assert.doesNotMatch(found.guesses.join(), /RAM|disk/);
  assert.match(found.disk!.path, /not.made.yet$/);
});

Deno.test("requireRoom() names what is needed and what is free", async () => {
  const disk = await diskAt(import.meta.dirname!);
  requireRoom(disk, 0, "nothing");
  assert.throws(
    () => requireRoom(disk, 1e15, "big:1t"),
    /big:1t needs 1000000.5 GB of disk, and .* has .* free/,
  );
});
