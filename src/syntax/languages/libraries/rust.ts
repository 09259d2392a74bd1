import { homeIn, isAmong, type StandardLibrary } from "./library.ts";

const isModule = isAmong("cmp env fmt fs io iter mem process ptr thread");

const MEMBERS: Record<string, string> = {
  borrow: "Cow",
  cell: "Cell LazyCell OnceCell RefCell",
  collections: "BTreeMap BTreeSet BinaryHeap HashMap HashSet VecDeque",
  fs: "File OpenOptions",
  io: "BufReader BufWriter",
  marker: "PhantomData",
  path: "Path PathBuf",
  rc: "Rc",
  sync: "Arc LazyLock Mutex OnceLock RwLock",
  time: "Duration Instant SystemTime",
};

export default {
  isBuiltIn: isAmong(
    "Box Clone Debug Default Err From Into Iterator None Ok Option Result Self Some String Vec",
  ),
  importOf(name, member) {
    if (member && isModule(name)) return `use std::${name};`;
    const module = homeIn(MEMBERS, name);
    return module && `use std::${module}::${name};`;
  },
} satisfies StandardLibrary;
