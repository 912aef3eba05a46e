#include "harness/holders/holders.h"
#include "tests/unit/test.h"

/* The run is 100 s long, and each item has 1,000 bytes. */
enum { SECONDS = 100, ITEM_BYTES = 1000 };

static const HolderSign SIGNS[] = {
    {HOLDER_TIMERS, .step = "pending"}, {HOLDER_EXCEPTIONS, .holds = "traceback"}, {HOLDER_PLAIN}};
static HeapMap *map;
static Graph *graph;
static uint32_t module;
static Holders found;
static Sites sites;

static void forget(void)
{
    heap_map_free(map);
    holders_free(&found);
    sites_free(&sites);
    map = NULL;
}

static void begin(void)
{
    if (!map) {
        map = heap_map_new(LANGUAGE_PYTHON, SIGNS, 7);
        test_at_end(forget);
    }
    graph = heap_map_begin(map);
    module = graph_add_object(graph, names_add(graph->names, "module"), 100);
    graph_add_root(graph, module, "app", RANK_GLOBAL);
}

static uint32_t child(uint32_t parent, EdgeKind kind, const char *name, const char *type,
                      uint32_t bytes)
{
    const uint32_t object = graph_add_object(graph, names_add(graph->names, type), bytes);
    graph_add_edge(graph, parent, kind, names_add(graph->names, name), object);
    graph->objects[parent].items += kind == EDGE_ITEM;
    return object;
}

static uint32_t field(uint32_t parent, const char *name, const char *type)
{
    return child(parent, EDGE_FIELD, name, type, 50);
}

static void sample(uint32_t object, uint64_t stack, double born, uint32_t own_bytes, float bytes)
{
    APPEND(graph->samples, graph->sample_count,
           (SnapshotSample){stack, object, own_bytes, bytes, (float)(SECONDS - born)});
}

static void fill(uint32_t container, int count, uint32_t bytes)
{
    for (int i = 0; i < count; i++)
        child(container, EDGE_ITEM, NULL, "Item", bytes);
}

/* Sampled items, born evenly between two seconds. */
static void fill_between(uint32_t container, int count, double from, double to, uint64_t stack)
{
    for (int i = 0; i < count; i++)
        sample(child(container, EDGE_ITEM, NULL, "Item", 0), stack,
               from + (to - from) * (i + 0.5) / count, ITEM_BYTES, ITEM_BYTES);
}

static void add_site(uint64_t stack, double per_second)
{
    Site site = {per_second, .live_bytes = per_second * SECONDS};
    APPEND(site.stacks, site.stack_count, index_key_of_pair(7, stack));
    APPEND(sites.items, sites.count, site);
}

static void ask(double per_second)
{
    holders_find(map, &(HolderQuestion){&sites, 5, SECONDS, per_second}, &found);
}

static void finish_and_ask(double per_second)
{
    heap_map_finish(map, SECONDS, 0);
    ask(per_second);
}

static const char *path_of(size_t position)
{
    static char path[400];
    assert_true(position < found.count);
    *path = '\0';
    for (size_t i = 0; i < found.items[position].path.count; i++)
        sprintf(path + strlen(path), "%s%s", i ? " > " : "", found.items[position].path.items[i]);
    return path;
}

TEST(what_grows_is_named_and_not_what_is_large_or_what_comes_and_goes)
{
    begin();
    fill_between(field(module, "table", "dict"), 5000, 0, 2, 1);
    fill_between(field(module, "recent", "deque"), 2000, 95, 100, 2);
    fill_between(field(field(module, "shop", "Shop"), "log", "list"), 200, 0, 100, 3);
    add_site(3, 2000);
    finish_and_ask(2000);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > shop > log");
    assert_string_equal(found.items->type, "list");
    assert_near(found.items->items_per_second, 2, 0.05);
    assert_near(found.items->per_second, 2000, 1);
    assert_int_equal(found.items->site_count, 1);
}

TEST(large_new_items_among_small_old_ones_are_not_miscounted)
{
    begin();
    const uint32_t registry = field(module, "registry", "dict");
    fill(registry, 600, 0);
    for (int i = 0; i < 20; i++)
        fill_between(child(registry, EDGE_ITEM, NULL, "Graph", 0), 50, 5 * i + 5, 5 * i + 5, 1);
    finish_and_ask(10000);
    assert_string_equal(path_of(0), "app > registry");
    assert_true(isnan(found.items->items_per_second));
}

TEST(blocks_that_no_object_points_to_are_held_by_native_code)
{
    begin();
    graph_add_gathering(graph, "C code", RANK_NATIVE);
    fill_between(field(module, "table", "dict"), 1, 0, 2, 2);
    for (int i = 0; i < 100; i++)
        sample(NO_OBJECT, 1, i + 0.5, ITEM_BYTES, ITEM_BYTES);
    add_site(1, 1000);
    sites.items->kind = SITE_OBJECTS;
    finish_and_ask(1000);
    assert_string_equal(path_of(0), "C code");
}

TEST(the_inner_container_is_named_where_the_outer_one_keeps_its_size)
{
    begin();
    const uint32_t carts = field(module, "carts", "dict");
    for (int i = 0; i < 10; i++)
        fill_between(field(child(carts, EDGE_ITEM, NULL, "Cart", 0), "history", "list"), 30, 0, 100,
                     1);
    finish_and_ask(3000);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > carts > [*] > history");
}

TEST(the_outer_container_is_named_where_it_gains_whole_inner_ones)
{
    begin();
    const uint32_t carts = field(module, "carts", "dict");
    for (int i = 0; i < 100; i++)
        fill_between(field(child(carts, EDGE_ITEM, NULL, "Cart", 0), "history", "list"), 5, i,
                     i + 1, 1);
    finish_and_ask(5000);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > carts");
}

TEST(a_few_samples_of_another_age_do_not_make_an_item_the_holder)
{
    begin();
    const uint32_t models = field(module, "models", "dict");
    for (int i = 0; i < 20; i++) {
        const uint32_t nodes = field(child(models, EDGE_ITEM, NULL, "Graph", 0), "nodes", "list");
        fill_between(nodes, 50, 5 * i, 5 * i + 5, 1);
        fill_between(nodes, 2, 6, 100, 1);
    }
    finish_and_ask(10000);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > models");
}

TEST(a_chain_belongs_to_its_head_and_hidden_steps_are_not_shown)
{
    begin();
    uint32_t link = child(field(module, "pending", "List"), EDGE_HIDDEN, "first", "Node", 0);
    for (int i = 0; i < 100000; i++) {
        if (i % 500 == 0)
            sample(field(link, "value", "Item"), 1, i / 1000.0, ITEM_BYTES, ITEM_BYTES);
        link = child(link, EDGE_HIDDEN, "next", "Node", 0);
    }
    finish_and_ask(2000);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > pending");
    assert_int_equal(found.items->kind, HOLDER_TIMERS);
    assert_near(found.items->items_per_second, 1000, 30);
    assert_true(map->paths.count < 20);
}

TEST(a_tree_of_any_shape_belongs_to_its_root)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        enum { NODES = 2000 };
        static uint32_t nodes[NODES], below[NODES][2];
        uint64_t state = seed;
        begin();
        memset(below, 0, sizeof below);
        nodes[0] = field(module, "index", "Node");
        for (uint32_t i = 1; i < NODES; i++) {
            uint32_t at = 0, side;
            while (below[at][side = random_next(&state) & 1])
                at = below[at][side];
            nodes[below[at][side] = i] = field(nodes[at], side ? "right" : "left", "Node");
            sample(nodes[i], 1, 100.0 * i / NODES, ITEM_BYTES, ITEM_BYTES);
        }
        finish_and_ask(20000);
        assert_int_equal(found.count, 1);
        assert_string_equal(path_of(0), "app > index");
        holders_free(&found);
        heap_map_free(map);
        map = heap_map_new(LANGUAGE_PYTHON, SIGNS, 7);
    }
}

TEST(one_buffer_that_is_always_young_is_found_by_its_site)
{
    begin();
    sample(field(module, "text", "str"), 1, 99, 900000, 900000);
    sample(field(module, "frame", "bytes"), 2, 99, 900000, 900000);
    add_site(1, 9000);
    finish_and_ask(9000);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > text");
    assert_true(isnan(found.items->items_per_second));
}

TEST(a_module_is_preferred_to_a_local_and_a_faint_edge_is_the_last_resort)
{
    begin();
    const uint32_t frame = graph_add_gathering(graph, "locals of main", RANK_LOCAL),
                   shared = field(field(module, "far", "Thing"), "errors", "list"),
                   own = field(frame, "kept", "list");
    graph_add_edge(graph, frame, EDGE_FIELD, names_add(graph->names, "near"), shared);
    graph_add_edge(graph, module, EDGE_FAINT, 0, own);
    fill_between(own, 100, 0, 100, 1);
    for (int i = 0; i < 200; i++)
        sample(child(child(shared, EDGE_ITEM, NULL, "Error", 0), EDGE_HIDDEN, NULL, "traceback", 0),
               2, i / 2.0, ITEM_BYTES, ITEM_BYTES);
    finish_and_ask(3000);
    assert_string_equal(path_of(0), "app > far > errors");
    assert_int_equal(found.items[0].kind, HOLDER_EXCEPTIONS);
    assert_string_equal(path_of(1), "locals of main > kept");
}

TEST(what_no_variable_leads_to_is_native_codes_or_garbage)
{
    begin();
    fill_between(graph_add_gathering(graph, "C code", RANK_NATIVE), 200, 0, 100, 1);
    fill_between(graph_add_gathering(graph, "unreachable", RANK_GARBAGE), 100, 0, 100, 2);
    finish_and_ask(3000);
    assert_int_equal(found.count, 2);
    assert_int_equal(found.items[0].kind, HOLDER_NATIVE_CODE);
    assert_string_equal(found.items[0].type, "Item");
    assert_int_equal(found.items[1].kind, HOLDER_GARBAGE);
}

TEST(what_is_retained_was_made_between_the_baseline_and_the_release)
{
    begin();
    fill_between(field(module, "table", "dict"), 500, 0, 9, 1);
    const uint32_t sessions = field(module, "sessions", "list");
    for (int i = 0; i < 3; i++)
        fill_between(field(child(sessions, EDGE_ITEM, NULL, "Session", 0), "weights", "list"), 100,
                     11, 12, 2);
    fill_between(field(module, "later", "list"), 500, 60, 70, 3);
    heap_map_finish(map, SECONDS, 0);
    holders_find(map, &(HolderQuestion){&sites, 10, 50, .retained_bytes = 300000}, &found);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > sessions");
    assert_near(found.items->retained_bytes, 300000, 1);
}

static void take_three(void (*build)(int turn))
{
    for (int turn = 0; turn < MOST_SNAPSHOTS; turn++) {
        begin();
        build(turn);
        heap_map_finish(map, SECONDS + 2 * turn, 0);
    }
}

static void busy_server(int turn)
{
    static const int IN_FLIGHT[] = {10, 900, 300};
    fill(field(module, "table", "Map"), 5000, ITEM_BYTES);
    fill(field(module, "requests", "Set"), IN_FLIGHT[turn], ITEM_BYTES);
    const uint32_t users = field(module, "users", "Array");
    for (int i = 0; i < 50 + turn; i++) /* it rises by chance, and is not to blame */
        fill(field(child(users, EDGE_ITEM, NULL, "User", 8), "events", "Array"),
             i ? 1 : 400 + 200 * turn, ITEM_BYTES);
}

TEST(three_snapshots_name_what_rises_in_both_intervals)
{
    take_three(busy_server);
    ask(100000);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > users > [*] > events");
    assert_near(found.items->items_per_second, 100, 1);
    assert_false(found.items->is_guess);
}

/* Both gain 20 items a second of work, and the cache loses as many. */
static void ask_about_a_log_and_a_cache(double seconds_of_work_a_gap)
{
    for (int turn = 0; turn < MOST_SNAPSHOTS; turn++) {
        const int made = (int)(20 * seconds_of_work_a_gap * turn);
        const double now = SECONDS + 10 * turn;
        begin();
        const uint32_t log = field(module, "log", "list"), cache = field(module, "cache", "dict");
        fill_between(log, 2000, 0, SECONDS, 1);
        fill_between(log, made, SECONDS, now, 1);
        fill_between(cache, 2000 - made, 0, SECONDS, 2);
        fill_between(cache, made, SECONDS, now, 2);
        for (size_t i = 0; i < graph->sample_count; i++)
            graph->samples[i].age_seconds += (float)(now - SECONDS);
        heap_map_finish(map, now, 0);
    }
    ask(40000);
}

TEST(a_cache_that_replaces_its_items_between_snapshots_is_dropped)
{
    ask_about_a_log_and_a_cache(10);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > log");
    assert_false(found.items->is_guess);
}

TEST(a_leak_is_kept_though_the_program_slowed_between_snapshots)
{
    ask_about_a_log_and_a_cache(0.5);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > log");
    assert_false(found.items->is_guess);
}

TEST(snapshots_of_a_program_that_stood_still_give_only_guesses)
{
    ask_about_a_log_and_a_cache(0);
    assert_int_equal(found.count, 2);
    assert_true(found.items[0].is_guess && found.items[1].is_guess);
}

static void scattered(int turn)
{
    for (int i = 0; i < 100; i++) {
        char name[20];
        sprintf(name, "list%d", i);
        fill(field(module, name, "Array"), 10 + 2 * turn, ITEM_BYTES);
    }
}

TEST(with_no_one_holder_the_types_that_pile_up_are_given)
{
    take_three(scattered);
    ask(100000);
    assert_int_equal(found.count, 1);
    assert_int_equal(found.items->kind, HOLDER_NOT_FOUND);
    assert_string_equal(found.items->type, "Item");
    assert_false(holders_have_path(&found));
}

static void guess_beside_a_table_of(int count, uint32_t bytes)
{
    begin();
    fill(field(module, "table", "Map"), count, bytes);
    fill(field(module, "log", "Array"), 20000, 96);
    for (int i = 0; i < 96; i++)
        sample(NO_OBJECT, 1, NAN, 96, 20000);
    add_site(1, 19200);
    finish_and_ask(19200);
}

TEST(one_snapshot_with_no_ages_gives_a_guess_by_sizes)
{
    guess_beside_a_table_of(60000, 96);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > log");
    assert_true(found.items->is_guess);
    assert_int_equal(found.items->site_count, 1);
}

TEST(objects_that_were_made_in_one_allocation_are_guessed_by_their_total)
{
    begin();
    fill(field(module, "table", "Map"), 120000, 48);
    fill(field(module, "log", "Array"), 40000, 48);
    for (int i = 0; i < 96; i++)
        sample(NO_OBJECT, 1, NAN, 96, 20000);
    add_site(1, 19200);
    finish_and_ask(19200);
    assert_int_equal(found.count, 1);
    assert_string_equal(path_of(0), "app > log");
    assert_int_equal(found.items->site_count, 1);
}

TEST(two_containers_that_fit_the_sizes_alike_give_no_guess)
{
    guess_beside_a_table_of(19000, 96);
    assert_int_equal(found.count, 0);
}

TEST(a_graph_of_random_edges_and_samples_is_survived)
{
    for (uint64_t seed = 1; seed <= 30; seed++) {
        static const char *const NAMES[] = {"a", "b", "c"};
        uint64_t state = seed;
        for (uint64_t turn = 0; turn < (seed % 2 ? 1 : MOST_SNAPSHOTS); turn++) {
            begin();
            for (uint32_t i = 1; i < 300; i++)
                child((uint32_t)(random_next(&state) % i), random_next(&state) % 4,
                      NAMES[random_next(&state) % 3], NAMES[random_next(&state) % 3], i);
            for (int i = 0; i < 300; i++) {
                graph_add_edge(graph, random_next(&state) % 320, EDGE_ITEM, 0,
                               random_next(&state) % 320);
                sample(seed % 2 ? random_next(&state) % 320 : NO_OBJECT, 1,
                       200 * random_uniform(&state) - 50, (uint32_t)random_next(&state), 1000);
            }
            heap_map_finish(map, SECONDS + (double)turn, 0);
        }
        add_site(1, 1000);
        ask(1000);
        for (size_t i = 0; i < found.count; i++)
            assert_true(found.items[i].per_second > 0 && found.items[i].path.count < 50);
        holders_free(&found);
        sites_free(&sites);
        heap_map_free(map);
        map = heap_map_new(LANGUAGE_PYTHON, SIGNS, 7);
    }
}
