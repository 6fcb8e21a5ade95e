/** Merges the shards of an index. Each shard yields pages that are already sorted. A page is read only when needed. */
export async function* mergeSorted<Item>(
  shards: readonly AsyncIterator<Item[]>[],
  getSortKey: (item: Item) => string,
  isDescending: boolean,
): AsyncGenerator<Item> {
  const heads = await Promise.all(shards.map(async (pages) => ({ pages, items: await nextItems(pages) })));
  for (;;) {
    let best: { head: (typeof heads)[number]; item: Item } | undefined;
    for (const head of heads) {
      const [item] = head.items;
      if (item !== undefined && (!best || getSortKey(item) > getSortKey(best.item) === isDescending))
        best = { head, item };
    }
    if (!best) return;
    yield best.item;
    best.head.items.shift();
    if (best.head.items.length === 0) best.head.items = await nextItems(best.head.pages);
  }
}

/** Skips empty pages, which DynamoDB can return before the end of the results. */
async function nextItems<Item>(pages: AsyncIterator<Item[]>): Promise<Item[]> {
  for (let page = await pages.next(); !page.done; page = await pages.next()) {
    if (page.value.length > 0) return page.value;
  }
  return [];
}
