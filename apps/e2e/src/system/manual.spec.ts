import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from '@jest/globals';

const pagesIn = (folder) => readdirSync(folder).flatMap((name) => (name.endsWith('.md') ? join(folder, name) : []));
const read = (path) => readFileSync(path, 'utf8');
const matchesIn = (path, pattern) => [...read(path).matchAll(pattern)].map((match) => match.slice(1));
const anchorsOf = (path) =>
  matchesIn(path, /^#+ (.*)$/gm).map(([heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe('the manual', () => {
  it('links only to files and headings that exist', () => {
    const broken = [...pagesIn('.'), ...pagesIn('docs')].flatMap((page) =>
      matchesIn(page, /\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g).flatMap(([file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : [[page, file, anchor]];
      }),
    );
    expect(broken).toEqual([]);
  });

  it('has every page in the README', () => {
    expect(pagesIn('docs').filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
  });

  it("cites tests that exist for the models' rules", () => {
    const files = new Map(matchesIn('docs/models.md', /^\[(.+)\]: (.+)$/gm));
    const cited = matchesIn('docs/models.md', /\[([^\]]+)\]\[([^\]]+)\]/g);
    expect(cited).not.toEqual([]);
    expect(cited.filter(([title, name]) => !read(join('docs', files.get(name))).includes(title))).toEqual([]);
  });
});
