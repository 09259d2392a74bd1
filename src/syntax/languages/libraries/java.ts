import { homeIn, isAmong, type StandardLibrary } from "./library.ts";

const CLASSES: Record<string, string> = {
  io: "BufferedReader File IOException InputStream OutputStream UncheckedIOException",
  math: "BigDecimal BigInteger",
  net: "URI",
  "nio.charset": "Charset StandardCharsets",
  "nio.file": "Files Path Paths",
  time: "Duration Instant LocalDate LocalDateTime ZoneId ZoneOffset ZonedDateTime",
  util:
    `ArrayDeque ArrayList Arrays Base64 Collection Collections Comparator Deque HashMap HashSet Iterator LinkedHashMap
    List Locale Map Objects Optional Set TreeMap UUID`,
  "util.function": "BiFunction Consumer Function Predicate Supplier",
  "util.regex": "Matcher Pattern",
  "util.stream": "Collectors IntStream Stream",
};

export default {
  isBuiltIn: isAmong("Boolean Double Exception Integer Long Math Object Record String System"),
  importOf(name) {
    const home = homeIn(CLASSES, name);
    return home && `import java.${home}.${name};`;
  },
} satisfies StandardLibrary;
