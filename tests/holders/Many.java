import java.util.*;
import java.util.concurrent.*;

/** Ten kinds of leak, beside a large cache that does not grow and a queue whose items come and go. */
public class Many {
  static final Map<Integer, byte[]> table = new HashMap<>();
  static final Deque<byte[]> recent = new ArrayDeque<>();
  static final List<byte[]> audit = new ArrayList<>();
  static final ThreadLocal<List<byte[]>> seen = ThreadLocal.withInitial(LinkedList::new);
  static final ScheduledExecutorService timers =
      Executors.newSingleThreadScheduledExecutor(task -> daemon(new Thread(task)));
  static final List<Class<?>> plugins = new ArrayList<>();
  static final Shop shop = new Shop();
  // On a busy machine, running hundreds of hooks would give a run that exits a long flat end.
  static final boolean ADDS_HOOKS = Boolean.getBoolean("hooks");

  record Link(Link before, byte[] payload) {}

  static class Cart {
    final List<byte[]> history = new ArrayList<>();
  }

  static class Shop {
    final Map<String, byte[]> sessions = new ConcurrentHashMap<>();
    final Map<Integer, byte[]> sorted = new TreeMap<>();
    final Map<Integer, Cart> carts = new HashMap<>(Map.of(0, new Cart(), 1, new Cart()));
    Link newest;
  }

  public static class Plugin {}

  static class Loader extends ClassLoader {
    final byte[] resources = new byte[20000];

    Class<?> define(byte[] code) {
      return defineClass("Many$Plugin", code, 0, code.length);
    }
  }

  static Thread daemon(Thread thread) {
    thread.setDaemon(true);
    return thread;
  }

  static Runnable keeping(byte[] value) {
    return () -> value.clone();
  }

  static void work(int n, List<byte[]> kept, byte[] code) {
    recent.add(new byte[2000]);
    if (recent.size() > 100) recent.remove();
    audit.add(new byte[2000]);
    seen.get().add(new byte[2000]);
    shop.sessions.put(System.getenv("SECRET") + n, new byte[2000]);
    shop.sorted.put(n, new byte[2000]);
    shop.carts.get(n % 2).history.add(new byte[2000]);
    shop.newest = new Link(shop.newest, new byte[2000]);
    kept.add(new byte[2000]);
    timers.schedule(keeping(new byte[2000]), 1, TimeUnit.DAYS);
    if (n % 10 == 0 && ADDS_HOOKS)
      Runtime.getRuntime().addShutdownHook(new Thread(keeping(new byte[20000])));
    if (n % 10 == 0) plugins.add(new Loader().define(code));
  }

  /** Most dumps find the list in this frame too, but it is main that keeps it. */
  static void rest(long milliseconds, List<byte[]> borrowed) throws InterruptedException {
    Thread.sleep(Math.max(milliseconds, 0));
    java.lang.ref.Reference.reachabilityFence(borrowed);
  }

  public static void main(String[] args) throws Exception {
    byte[] code = Many.class.getResourceAsStream("Many$Plugin.class").readAllBytes();
    for (int n = 0; n < 10000; n++) table.put(n, new byte[2000]);
    List<byte[]> kept = new ArrayList<>();
    System.out.println("ready");
    long began = System.nanoTime() / 1000000;
    for (int n = 0; n < Integer.parseInt(args[0]); n++) {
      work(n, kept, code);
      if (n == 3500) System.out.println("enough");
      // By the clock, or a machine that gets busier would make the leaks seem to level off.
      rest(began + 2L * n - System.nanoTime() / 1000000, kept);
    }
  }
}
