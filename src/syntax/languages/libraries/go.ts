import { homeIn, isAmong, type StandardLibrary } from "./library.ts";

const PACKAGES =
  `archive/tar archive/zip bufio bytes cmp compress/flate compress/gzip compress/zlib container/heap
  container/list context crypto crypto/aes crypto/cipher crypto/ecdsa crypto/ed25519 crypto/hmac crypto/md5 crypto/rsa
  crypto/sha1 crypto/sha256 crypto/sha512 crypto/subtle crypto/tls crypto/x509 database/sql embed encoding
  encoding/base32 encoding/base64 encoding/binary encoding/csv encoding/gob encoding/hex encoding/json encoding/pem
  encoding/xml errors flag fmt go/ast go/token hash hash/crc32 hash/fnv hash/maphash html image io io/fs io/ioutil iter log
  log/slog maps math math/big math/bits math/cmplx math/rand mime mime/multipart net net/http net/http/httptest
  net/http/httputil net/mail net/netip net/url os os/exec os/signal os/user path path/filepath reflect regexp runtime
  runtime/debug slices sort strconv strings sync sync/atomic syscall testing testing/fstest testing/iotest
  text/tabwriter text/template time unicode unicode/utf16 unicode/utf8 unique unsafe`.split(/\s+/);

/** The members that tell a package from its more common namesake. */
const NAMESAKES: Record<string, string> = {
  "crypto/rand": "rand.Prime rand.Read rand.Reader rand.Text",
  "math/rand/v2": "rand.Int32N rand.Int64N rand.IntN rand.N",
  "html/template": "template.CSS template.HTML template.HTMLAttr template.JS template.URL",
};

export default {
  isBuiltIn: isAmong(
    "any append bool byte cap clear close copy delete error int len make max min new panic rune string",
  ),
  importOf(name, member) {
    // What a package exports starts with a capital.
    if (!member || !/^\p{Lu}/u.test(member)) return undefined;
    const path = homeIn(NAMESAKES, `${name}.${member}`) ??
      PACKAGES.find((path) => path.split("/").at(-1) === name);
    return path && `import "${path}"`;
  },
} satisfies StandardLibrary;
