"""Ten kinds of leak, beside a large cache that does not grow and a queue whose items come and go."""
import collections
import functools
import sys
import threading
import time

TABLE = {n: bytes(600) for n in range(30000)}
recent = collections.deque(maxlen=300)
audit = []
text = "x" * 1100000
per_thread = threading.local()
per_thread.seen = []


class Cart:
    everyone = []

    def __init__(self):
        self.history = []


class Link:
    __slots__ = ("before", "payload")

    def __init__(self, before):
        self.before, self.payload = before, bytes(600)


class Shop:
    def __init__(self):
        self.carts = {name: Cart() for name in "abc"}
        self.sessions = {}
        self.newest = None


def make_counter():
    samples = []

    def count():
        samples.append(bytes(600))

    return count


@functools.lru_cache(maxsize=None)
def price(n):
    return bytes(600)


shop, count = Shop(), make_counter()


def work(n, kept):
    global text
    recent.append(bytes(600))
    audit.append(bytes(600))
    shop.sessions[n] = bytes(600)
    shop.carts["abc"[n % 3]].history.append(bytes(600))
    shop.newest = Link(shop.newest)
    Cart.everyone.append(bytes(600))
    per_thread.seen.append(bytes(600))
    kept.append(bytes(600))
    # Python extends only a local string in place. To copy megabytes each time would slow the pace.
    longer, text = text, ""
    longer += "x" * 600
    text = longer
    count()
    price(n)


def main():
    kept = []
    print("ready", flush=True)
    began = time.monotonic()
    for n in range(int(sys.argv[1])):
        work(n, kept)
        if n == 4500:
            print("enough", flush=True)
        # By the clock, or a machine that gets busier would make the leaks seem to level off.
        time.sleep(max(began + n / 800 - time.monotonic(), 0))


main()
