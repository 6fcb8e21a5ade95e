import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';

const read = (path) => readFileSync(path, 'utf8');
const findAll = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const readProse = (page) => read(page).replace(/^ *```[^]*?^ *```/gm, '');

const manualPages = readdirSync('docs', { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name));
const projectReadmes = ['apps', 'libs'].flatMap((folder) =>
  readdirSync(folder).map((name) => join(folder, name, 'README.md')),
);
const allPages = ['README.md', 'CONTRIBUTING.md', ...manualPages, ...projectReadmes];

/** The links of a page that lead into the repository, both inline and reference-style. */
function findLinks(page) {
  const text = readProse(page);
  return [...findAll(text, /\]\(([^)\s]+)\)/g), ...findAll(text, /^\[.+\]: (\S+)$/gm)]
    .filter((link) => !/^https?:/.test(link))
    .map((link) => {
      const [file, anchor] = link.split('#');
      return { link, target: file ? join(dirname(page), file) : page, anchor };
    });
}

/** The anchors that GitHub gives to a page's headings. */
function findAnchors(page) {
  return findAll(readProse(page), /^#+ (.*)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe('the manual', () => {
  it('links only to files and headings that exist', () => {
    const broken = allPages.flatMap((page) =>
      findLinks(page)
        .filter(({ target, anchor }) => !existsSync(target) || (anchor && !findAnchors(target).includes(anchor)))
        .map(({ link }) => `${page}: ${link}`),
    );
    expect(broken).toEqual([]);
  });

  it('lists every page in its index', () => {
    const listed = ['docs/README.md', ...findLinks('docs/README.md').map(({ target }) => target)];
    expect(manualPages.filter((page) => !listed.includes(page))).toEqual([]);
  });
});
