import { gzipSync } from 'node:zlib';
import { chromiumOptions, type Api } from '@crowsnest/testing';
import { chromium, type Browser } from '@playwright/test';
import type { DataSet } from './data-set';

export interface HomePage {
  readonly gzippedScriptBytes: number;
  readonly firstRowsMs: number;
}

const VISITS = 5;
/**
 * Checks before each frame, using the page's clock, which starts with the navigation. The Content-Security-Policy
 * blocks `waitForFunction`.
 */
const whenShown = (selector: string): string => `new Promise((resolve, reject) => {
  const look = () => (document.querySelector('${selector}') ? resolve(performance.now()) : requestAnimationFrame(look));
  look();
  setTimeout(() => reject(new Error('No row was shown')), 30_000);
})`;

/** The median of some first visits, each with an empty cache. */
export function measureHomePage(dataSet: DataSet): Promise<HomePage> {
  return dataSet.run(async ({ api }) => {
    const browser = await chromium.launch(chromiumOptions());
    try {
      const visits: HomePage[] = [];
      while (visits.length < VISITS) visits.push(await visit(browser, api));
      return visits.sort((a, b) => a.firstRowsMs - b.firstRowsMs)[Math.floor(VISITS / 2)] as HomePage;
    } finally {
      await browser.close();
    }
  });
}

async function visit(browser: Browser, { url, token }: Api): Promise<HomePage> {
  const page = await browser.newPage();
  await page.request.post(`${url}/auth/session`, { data: { token } });
  const scripts: Promise<Buffer>[] = [];
  page.on('response', (response) => response.request().resourceType() === 'script' && scripts.push(response.body()));
  await page.goto(url, { waitUntil: 'commit' });
  const firstRowsMs = await page.evaluate<number>(whenShown('.ticket-row'));
  await page.waitForSelector('[data-connection=live]');
  const gzippedScriptBytes = (await Promise.all(scripts)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  await page.close();
  return { gzippedScriptBytes, firstRowsMs };
}

/** Returns the milliseconds until a first visit to a page shows a row of its table. */
export async function measureTablePage(browser: Browser, { url, token }: Api, path: string): Promise<number> {
  const page = await browser.newPage();
  await page.request.post(`${url}/auth/session`, { data: { token } });
  await page.goto(url + path, { waitUntil: 'commit' });
  return page.evaluate<number>(whenShown('tbody tr')).finally(() => page.close());
}
