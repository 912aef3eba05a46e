"""Functions for `soak call`. Those named leak_* leak, and the rest do not."""
import argparse, array, ast, asyncio, base64, bisect, bz2, collections, concurrent.futures, configparser, contextlib
import contextvars, copy, csv, ctypes, dataclasses, datetime, decimal, difflib, email, enum, fractions, functools, gzip
import hashlib, heapq, html, io, ipaddress, itertools, json, logging, os, pathlib, pickle, queue, random, re, shlex, socket
import sqlite3, statistics, struct, sys, tempfile, textwrap, threading, time, traceback, types, urllib.parse, uuid
import weakref, xml.etree.ElementTree as tree, zipfile, zlib

count, kept, table, libc = itertools.count(), [], {}, ctypes.CDLL(None)
TEXT = "the quick brown fox jumps over the lazy dog " * 5
log = logging.Logger("cases")
log.addHandler(logging.StreamHandler(open(os.devnull, "w")))
pool, recent, variable = concurrent.futures.ThreadPoolExecutor(4), collections.deque(maxlen=3000), contextvars.ContextVar("v")


def busy():
    """A millisecond of work."""
    end = time.thread_time() + 0.001
    while time.thread_time() < end:
        pass


@functools.lru_cache(4096)
def bounded(n): return str(n) * 5
@functools.lru_cache(None)
def unbounded(n): return str(n)
@dataclasses.dataclass
class Point:
    x: int
    y: list


def arguments(): parser = argparse.ArgumentParser(); parser.add_argument("-n"); parser.parse_args(["-n", "1"])
def arrays(): array.array("d", range(100)).tobytes()
def parsing(): compile(ast.parse("x = [i for i in y]"), "f", "exec")
async def gathering(): await asyncio.gather(asyncio.sleep(0), asyncio.sleep(0))
async def timeouts(): await asyncio.wait_for(asyncio.sleep(0), 3600)
def encoding(): base64.b64decode(base64.b64encode(os.urandom(99)))
def searching(): bisect.insort(list(range(50)), 7), heapq.nsmallest(3, range(50))
def bzip(): bz2.decompress(bz2.compress(TEXT.encode(), 1))
def counting(): collections.Counter(TEXT.split()).most_common(3)
def pooled(): pool.submit(len, TEXT).result()
def settings(): configparser.ConfigParser().read_string("[a]\nb = c")
def contexts(): contextvars.copy_context().run(variable.set, next(count))
def copying(): copy.deepcopy(Point(1, [{}, [2]]))
def tables(): list(csv.reader(io.StringIO('a,"b c"\n1,2')))
def dates(): datetime.datetime.strptime(f"2020-01-{next(count) % 28 + 1}", "%Y-%m-%d").isoformat()
def numbers(): decimal.Decimal(next(count)).sqrt(), fractions.Fraction(next(count), 7) ** 2
def diffing(): difflib.SequenceMatcher(None, TEXT[:30], TEXT[5:40]).ratio()
def mail(): email.message_from_string("Subject: a\n\nb").as_string()
def enums(): enum.Enum("Colour", "red green")
def zipping(): gzip.decompress(gzip.compress(TEXT.encode())), zlib.crc32(b"a")
def hashing(): hashlib.sha256(TEXT.encode()).hexdigest()
def escaping(): html.unescape(html.escape(TEXT + "<&>")), shlex.split("a 'b c'")
def addresses(): ipaddress.ip_address(next(count)) in ipaddress.ip_network("10.0.0.0/8")
def serialising(): json.loads(json.dumps({f"k{next(count)}": [1.5, None]}))
def logs(): log.warning("call %d", next(count))
def paths(): pathlib.Path("a/b.txt").with_suffix(".c").exists()
def pickling(): pickle.loads(pickle.dumps([{"a": next(count)}]))
def queues(): line = queue.Queue(); line.put(1); line.get()
def patterns(): re.compile(f"a{next(count)}b+").match(TEXT)
def sockets(): [end.close() for end in socket.socketpair()]
def database():
    with contextlib.closing(sqlite3.connect(":memory:")) as db: db.execute("select 1").fetchall()
def averages(): statistics.median([random.random() for _ in range(20)])
def packing(): struct.pack(f"{next(count) % 500}x")
def files():
    with tempfile.TemporaryFile() as file: file.write(b"a")
def wrapping(): textwrap.fill(TEXT, 30)
def threads(): thread = threading.Thread(target=int); thread.start(); thread.join()
def raising():
    try: {}[next(count)]
    except KeyError: traceback.format_exc()
def urls(): urllib.parse.urlsplit(f"http://a/{next(count)}?b=c")
def ids(): str(uuid.uuid4())
def weak(): weakref.finalize(Point(1, []), int)
def markup(): tree.tostring(tree.fromstring("<a><b c='d'/></a>"))
def archives():
    with zipfile.ZipFile(io.BytesIO(), "w") as file: file.writestr("a", TEXT)
def classes(): type("Made", (Point,), {})(1, [])
def cycles(): made = [bytes(500)]; made.append(made)
def cache(): bounded(next(count))
def slow_cache(): busy(), bounded(next(count))
def ring(): recent.append(str(next(count)))
def interned(): sys.intern(f"name{next(count) % 3000}"), table.setdefault(next(count) % 3000, "x")
def freed(): libc.malloc.restype = ctypes.c_void_p; libc.free(ctypes.c_void_p(libc.malloc(64)))
def millisecond(): busy()


def leak_slot(): kept.append(None)
def leak_slow_slot(): busy(), kept.append(None)
def leak_malloc(): libc.malloc(8)
def leak_slow_object(): busy(), kept.append(Point(1, []))
def leak_cache(): unbounded(next(count))
def leak_descriptor(): os.open(os.devnull, os.O_RDONLY)
def leak_thread(): threading.Thread(target=threading.Event().wait, daemon=True).start()
def leak_rare(): next(count) % 50 or kept.append(bytearray(2000))
def leak_large(): kept.append(os.urandom(300000))
async def leak_task(): kept.append(asyncio.ensure_future(asyncio.Event().wait()))
def leak_reference(): ctypes.pythonapi.Py_IncRef(ctypes.py_object(types.SimpleNamespace()))
