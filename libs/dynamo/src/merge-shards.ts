/** Merges the shards of an index, each given as pages in the order asked for. A page is read only once it is needed. */
export async function* mergeSorted<Item>(
  shards: readonly AsyncIterator<Item[]>[],
  sortKeyOf: (item: Item) => string,
  isDescending: boolean,
): AsyncGenerator<Item> {
  const heads = await Promise.all(shards.map(async (pages) => ({ pages, items: await nextItems(pages) })));
  for (;;) {
    let best: { head: (typeof heads)[number]; item: Item } | undefined;
    for (const head of heads) {
      const [item] = head.items;
      if (item !== undefined && (!best || sortKeyOf(item) > sortKeyOf(best.item) === isDescending))
        best = { head, item };
    }
    if (!best) return;
    yield best.item;
    best.head.items.shift();
    if (best.head.items.length === 0) best.head.items = await nextItems(best.head.pages);
  }
}

/** DynamoDB can answer an empty page with more to come. */
async function nextItems<Item>(pages: AsyncIterator<Item[]>): Promise<Item[]> {
  for (let page = await pages.next(); !page.done; page = await pages.next()) {
    if (page.value.length > 0) return page.value;
  }
  return [];
}
