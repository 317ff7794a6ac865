#include "support/test.h"

#include "base/arena.h"
#include "base/bitmap.h"
#include "base/error.h"
#include "base/heap.h"
#include "base/list.h"
#include "base/map.h"
#include "base/random.h"
#include "base/text.h"
#include "base/waitlist.h"

enum {
    ITEMS = 300,
    STEPS = 20000,
};

static void test_arithmetic_saturates(void **state)
{
    static const struct {
        const char *name;
        int64_t a, b, sum, product;
    } cases[] = {
        {"small", 3, -4, -1, -12},
        {"zero", INT64_MIN, 0, INT64_MIN, 0},
        {"too high", INT64_MAX, 2, INT64_MAX, INT64_MAX},
        {"both negative", INT64_MIN, -1, INT64_MIN, INT64_MAX},
        {"mixed signs", INT64_MAX, -2, INT64_MAX - 2, INT64_MIN},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        if (saturating_add(cases[i].a, cases[i].b) != cases[i].sum ||
            saturating_multiply(cases[i].a, cases[i].b) != cases[i].product)
            fail_msg("%s", cases[i].name);
    }
}

static void test_random_is_splitmix64_and_keeps_to_its_range(void **state)
{
    struct random random = {0};
    bool seen[3] = {0};

    (void)state;
    assert_int_equal(random_next(&random), UINT64_C(0xe220a8397b1dcdaf));
    for (int i = 0; i < 100; i++) {
        int64_t index = random_between(&random, -1, 1) + 1;

        assert_in_range(index, 0, 2);
        seen[index] = true;
    }
    assert_true(seen[0] && seen[1] && seen[2]);
}

static void test_atoms_live_while_they_are_held(void **state)
{
    size_t before = atom_count();
    atom first = atom_intern("gpu");
    atom second = atom_intern_bytes("gpus", 3);
    atom holder = NULL;

    (void)state;
    assert_ptr_equal(first, second);
    assert_int_equal(atom_count(), before + 1);
    atom_assign(&holder, first);
    atom_release(first);
    atom_release(second);
    atom_assign(&holder, holder);
    assert_ptr_equal(atom_find("gpu"), holder);
    atom_assign(&holder, NULL);
    assert_null(atom_find("gpu"));
    assert_int_equal(atom_count(), before);
}

static void test_arena_keeps_what_it_gave_until_reset(void **state)
{
    struct arena arena = {0};
    size_t atoms_before = atom_count();
    const char *names[ITEMS];

    (void)state;
    for (int i = 0; i < ITEMS; i++) {
        names[i] = arena_format(&arena, "%0*d", i + 1, i);
        assert_string_equal(arena_atom(&arena, names[i]), names[i]);
        assert_int_equal((uintptr_t)arena_new(&arena, double) % sizeof(double), 0);
    }
    memset(arena_alloc(&arena, 3 << 20, 1), 0xff, 3 << 20);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(strtol(names[i], NULL, 10), i);
    assert_null(arena_copy(&arena, NULL));
    assert_int_equal(atom_count(), atoms_before + ITEMS);

    arena_reset(&arena);
    assert_int_equal(atom_count(), atoms_before);
    assert_int_equal(*arena_new(&arena, int64_t), 0);
    arena_free(&arena);
}

static void test_a_long_slice_grows_in_place_and_spares_its_copies(void **state)
{
    struct arena arena = {0};
    SLICE(int) numbers = {0}, copy;
    int moves = 0;

    (void)state;
    for (int i = 0; i < STEPS; i++) {
        const int *before = numbers.items;

        *arena_append(&arena, &numbers) = i;
        arena_format(&arena, "%d", i);
        moves += numbers.items != before;
    }
    assert_in_range(moves, 1, 50);
    copy = numbers;
    *arena_append(&arena, &numbers) = STEPS;
    assert_int_equal(*arena_append(&arena, &copy), 0);
    for (int i = 0; i <= STEPS; i++)
        assert_int_equal(numbers.items[i], i);
    arena_free(&arena);
}

static int compare_ints(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

static void test_vector_removes_and_sorts(void **state)
{
    VECTOR(int) numbers = {0};

    (void)state;
    for (int i = 5; i > 0; i--)
        vector_push(&numbers, i);
    vector_remove_value(&numbers, 4);
    vector_remove_value(&numbers, 9);
    vector_swap_remove(&numbers, 0);
    assert_int_equal(numbers.count, 3);
    assert_memory_equal(numbers.items, ((int[]){1, 3, 2}), 3 * sizeof(int));
    vector_sort(&numbers, compare_ints);
    assert_int_equal(vector_pop(&numbers), 3);
    assert_memory_equal(numbers.items, ((int[]){1, 2}), 2 * sizeof(int));
    vector_free(&numbers);
    assert_null(numbers.items);
}

static void test_maps_agree_with_an_array(void **state)
{
    struct random random = {1};
    struct arena arena = {0};
    struct map by_string = {0};
    struct map by_address = {0};
    char *keys[ITEMS];
    char *expected[ITEMS] = {0};
    size_t count = 0;

    (void)state;
    for (int i = 0; i < ITEMS; i++)
        keys[i] = arena_format(&arena, "key-%d", i);
    for (int step = 0; step < STEPS; step++) {
        int64_t i = random_between(&random, 0, ITEMS - 1);
        char *equal_key = arena_copy(&arena, keys[i]);

        assert_ptr_equal(map_get_string(&by_string, equal_key), expected[i]);
        assert_ptr_equal(map_get(&by_address, keys[i]), expected[i]);
        assert_null(map_get(&by_address, equal_key));
        count -= expected[i] != NULL;
        if (random_between(&random, 0, 1)) {
            map_put_string(&by_string, equal_key, equal_key);
            map_put(&by_address, keys[i], equal_key);
            expected[i] = equal_key;
            count++;
        } else {
            assert_ptr_equal(map_remove_string(&by_string, equal_key), expected[i]);
            assert_ptr_equal(map_remove(&by_address, keys[i]), expected[i]);
            expected[i] = NULL;
        }
        assert_int_equal(by_string.count, count);
        assert_int_equal(by_address.count, count);
    }
    map_free(&by_string);
    map_free(&by_address);
    arena_free(&arena);
}

static void test_map_keys_may_hold_any_bytes(void **state)
{
    struct map map = {0};

    map_put_bytes(&map, "a\0b", 3, state);
    assert_ptr_equal(map_get_bytes(&map, "a\0b", 3), state);
    assert_null(map_get_bytes(&map, "a\0c", 3));
    assert_null(map_remove_bytes(&map, "a", 1));
    map_free(&map);
}

struct item {
    int64_t key;
    struct heap_entry entry;
    struct link link;
};

static int64_t key_of(const struct heap_entry *entry)
{
    return entry ? CONTAINER_OF(entry, const struct item, entry)->key : INT64_MAX;
}

static bool lower_key(const struct heap_entry *a, const struct heap_entry *b)
{
    return key_of(a) < key_of(b);
}

static void test_heap_top_is_always_the_least(void **state)
{
    struct random random = {2};
    struct heap heap = {.before = lower_key};
    struct item items[40] = {0};

    (void)state;
    for (int step = 0; step < STEPS; step++) {
        struct item *item = &items[random_between(&random, 0, ARRAY_LEN(items) - 1)];
        int64_t least = INT64_MAX;

        if (random_between(&random, 0, 2) == 0) {
            heap_remove(&heap, &item->entry);
            assert_int_equal(item->entry.position, 0);
        } else {
            item->key = random_between(&random, 0, 100);
            (item->entry.position ? heap_update : heap_push)(&heap, &item->entry);
        }
        for (size_t i = 0; i < ARRAY_LEN(items); i++) {
            if (items[i].entry.position)
                least = MIN(least, items[i].key);
        }
        assert_int_equal(key_of(heap_top(&heap)), least);
    }
    heap_free(&heap);
}

static void check_waitlist(const struct waitlist *list, const struct item *items, size_t count)
{
    int64_t least = INT64_MAX;
    int64_t sum = 0;

    for (size_t i = 0; i < count; i++) {
        if (items[i].entry.position) {
            least = MIN(least, items[i].key);
            sum += items[i].key;
        }
    }
    WAITLIST_EACH (entry, list)
        sum -= key_of(entry);
    assert_int_equal(sum, 0);
    assert_int_equal(key_of(waitlist_first(list)), least);
}

/* Keys mostly rise, and one old entry is often left at the head while the rest turn over. */
static void test_waitlist_first_is_always_the_least(void **state)
{
    struct random random = {3};
    struct waitlist list = {.stragglers.before = lower_key};
    struct item items[40] = {0};

    (void)state;
    for (int step = 1; step < STEPS; step++) {
        struct item *item = &items[random_between(&random, step % 1000 ? 1 : 0, 39)];

        if (step % 300 < 30 && list.count) {
            waitlist_remove(&list, waitlist_first(&list));
        } else if (item->entry.position) {
            waitlist_remove(&list, &item->entry);
        } else {
            item->key = random_between(&random, 0, 5) ? step : random_between(&random, 1, step);
            waitlist_add(&list, &item->entry);
        }
        check_waitlist(&list, items, ARRAY_LEN(items));
        assert_true(list.run.count <= 16 * ARRAY_LEN(items));
    }
    while (list.count)
        waitlist_remove(&list, waitlist_first(&list));
    waitlist_free(&list);
}

static void test_list_allows_removal_while_iterating(void **state)
{
    struct item items[5];
    struct list list = {0};
    int64_t digits = 0;

    (void)state;
    for (int i = 0; i < 5; i++) {
        items[i].key = i + 1;
        list_append(&list, &items[i].link);
    }
    LIST_EACH (item, &list, struct item, link) {
        if (item->key % 2)
            list_remove(&list, &item->link);
    }
    assert_true(list_holds(&list, &items[1].link));
    assert_false(list_holds(&list, &items[0].link));
    list_append(&list, &items[0].link);
    LIST_EACH (item, &list, struct item, link)
        digits = 10 * digits + item->key;
    assert_int_equal(digits, 241);
    assert_int_equal(list.count, 3);
}

static void assert_bits(const struct bitmap *bitmap, const char *expected, size_t count)
{
    struct text bits = {0};

    BITMAP_EACH (bit, bitmap)
        text_format(&bits, "%s%d", bits.length ? " " : "", bit);
    assert_string_equal(text_string(&bits), expected);
    assert_int_equal(bitmap_count(bitmap), count);
    text_free(&bits);
}

static void test_bitmap_works_across_words(void **state)
{
    struct bitmap a = {0};
    struct bitmap b = {0};

    (void)state;
    assert_bits(&a, "", 0);
    bitmap_resize(&a, 64);
    bitmap_put(&a, 0, true);
    bitmap_put(&a, 63, true);
    bitmap_resize(&a, 256);
    bitmap_put(&a, 255, true);
    bitmap_copy(&b, &a);
    bitmap_put(&b, 63, false);
    bitmap_put(&b, 64, true);
    assert_true(bitmap_test(&a, 63) && !bitmap_test(&b, 63));

    bitmap_and(&a, &b);
    assert_bits(&a, "0 255", 2);
    bitmap_and_not(&b, &a);
    assert_bits(&b, "64", 1);
    bitmap_or(&a, &b);
    assert_bits(&a, "0 64 255", 3);
    bitmap_clear_all(&a);
    assert_bits(&a, "", 0);
    bitmap_free(&a);
    bitmap_free(&b);
}

static void test_text_formats_at_every_length(void **state)
{
    (void)state;
    for (int width = 1; width < ITEMS; width++) {
        struct text text = {0};

        text_append(&text, "<");
        text_format(&text, "%*d", width, 7);
        text_append_char(&text, '>');
        assert_int_equal(strlen(text_string(&text)), width + 2);
        assert_true(string_ends_with(text_string(&text), "7>"));
        text_truncate(&text, 1);

        char *taken = text_take(&text);

        assert_string_equal(taken, "<");
        assert_string_equal(text_string(&text), "");
        free(taken);
    }
}

static void test_plain_text_cannot_drive_a_terminal(void **state)
{
    static const struct {
        const char *name, *input, *want;
    } cases[] = {
        {"printable", "caf\xc3\xa9 \xf0\x9f\x9a\xa2", "caf\xc3\xa9 \xf0\x9f\x9a\xa2"},
        {"controls", "\x1b[2J\n\x7f", "\\x1b[2J\\x0a\\x7f"},
        {"C1 control", "\xc2\x9b", "\\xc2\\x9b"},
        {"overlong", "\xc0\xaf", "\\xc0\\xaf"},
        {"surrogate", "\xed\xa0\x80", "\\xed\\xa0\\x80"},
        {"beyond Unicode", "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"},
        {"cut short", "\xe2\x82", "\\xe2\\x82"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct text text = {0};

        text_append_plain(&text, cases[i].input);
        if (!string_equal(text_string(&text), cases[i].want))
            fail_msg("%s: got %s", cases[i].name, text_string(&text));
        text_free(&text);
    }
}

static void test_errors_gain_context_and_are_cut_to_fit(void **state)
{
    struct error error;

    (void)state;
    assert_false(error_set(&error, "bad %s", "quantity"));
    assert_false(error_wrap(&error, "pods.yaml:%d", 3));
    assert_string_equal(error.message, "pods.yaml:3: bad quantity");
    error_wrap(&error, "%*s", 5000, "");
    assert_int_equal(strlen(error.message), sizeof(error.message) - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_arithmetic_saturates),
        cmocka_unit_test(test_random_is_splitmix64_and_keeps_to_its_range),
        cmocka_unit_test(test_atoms_live_while_they_are_held),
        cmocka_unit_test(test_arena_keeps_what_it_gave_until_reset),
        cmocka_unit_test(test_a_long_slice_grows_in_place_and_spares_its_copies),
        cmocka_unit_test(test_vector_removes_and_sorts),
        cmocka_unit_test(test_maps_agree_with_an_array),
        cmocka_unit_test(test_map_keys_may_hold_any_bytes),
        cmocka_unit_test(test_heap_top_is_always_the_least),
        cmocka_unit_test(test_waitlist_first_is_always_the_least),
        cmocka_unit_test(test_list_allows_removal_while_iterating),
        cmocka_unit_test(test_bitmap_works_across_words),
        cmocka_unit_test(test_text_formats_at_every_length),
        cmocka_unit_test(test_plain_text_cannot_drive_a_terminal),
        cmocka_unit_test(test_errors_gain_context_and_are_cut_to_fit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
