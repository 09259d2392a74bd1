import { homeIn, isAmong, type StandardLibrary } from "./library.ts";

const isModule = isAmong(
  `abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar cmath codecs collections
  configparser contextlib contextvars copy csv ctypes dataclasses datetime decimal difflib doctest email enum errno
  faulthandler fcntl filecmp fnmatch fractions functools gc getpass gettext glob graphlib gzip hashlib heapq hmac html
  http importlib inspect io ipaddress itertools json keyword linecache locale logging lzma math mimetypes mmap
  multiprocessing numbers operator os pathlib pickle pkgutil platform posixpath pprint queue random re reprlib secrets
  select selectors shlex shutil signal socket sqlite3 ssl stat statistics string struct subprocess sys sysconfig tarfile
  tempfile textwrap threading time timeit tokenize tomllib traceback types typing unicodedata unittest uuid warnings
  weakref webbrowser zipfile zlib zoneinfo`,
);

/** Importing the package does not load these. */
const isSubmodule = isAmong(
  `collections.abc concurrent.futures email.message email.parser email.policy email.utils html.entities html.parser
  http.client http.cookies http.server importlib.metadata importlib.resources importlib.util logging.config
  logging.handlers unittest.mock urllib.error urllib.parse urllib.request`,
);

/** Names that seldom mean anything else. */
const MEMBERS: Record<string, string> = {
  abc: "ABC ABCMeta abstractmethod",
  collections: "ChainMap Counter OrderedDict defaultdict deque namedtuple",
  "collections.abc":
    `AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Coroutine Generator
    Hashable Iterable Iterator Mapping MutableMapping MutableSequence MutableSet Sequence Sized`,
  contextlib: "ExitStack asynccontextmanager contextmanager nullcontext suppress",
  copy: "deepcopy",
  dataclasses: "asdict dataclass",
  datetime: "UTC date datetime timedelta timezone tzinfo",
  decimal: "Decimal",
  enum: "Enum IntEnum StrEnum",
  fractions: "Fraction",
  functools: "cached_property lru_cache partial reduce wraps",
  io: "BytesIO StringIO",
  pathlib: "Path PurePath",
  typing:
    `IO TYPE_CHECKING Annotated Any BinaryIO ClassVar Dict Final FrozenSet Generic List Literal NamedTuple NoReturn
    Optional Protocol Set TextIO Tuple Type TypeVar TypedDict Union cast overload`,
  "unittest.mock": "MagicMock Mock",
  "urllib.parse": "parse_qs urlencode urljoin urlparse urlsplit",
  uuid: "UUID uuid4",
  zoneinfo: "ZoneInfo",
};

const isOfDatetimeModule = isAmong("UTC MAXYEAR MINYEAR date datetime time timedelta timezone tzinfo");
const isBuiltIn = isAmong(
  `abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex delattr dict
  dir divmod enumerate eval exec filter float format frozenset getattr globals hasattr hash help hex id input int
  isinstance issubclass iter len list locals map max memoryview min next object oct open ord pow print property range
  repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip Exception ConnectionError
  FileNotFoundError ImportError KeyError OSError PermissionError RuntimeError TimeoutError TypeError ValueError Warning`,
);

export default {
  isBuiltIn,
  importOf(name, member) {
    if (member && isSubmodule(`${name}.${member}`)) return `import ${name}.${member}`;
    if (member && isModule(name) && (name !== "datetime" || isOfDatetimeModule(member))) {
      return `import ${name}`;
    }
    const module = homeIn(MEMBERS, name);
    return module && `from ${module} import ${name}`;
  },
} satisfies StandardLibrary;
