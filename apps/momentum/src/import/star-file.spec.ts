import { Readable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { toDayNumber } from '../domain/days';
import { parseCount, parseDate } from './cells';
import { StarFile } from './star-file';
import { withUpload } from './upload';

const day = (date) => toDayNumber(new Date(date));

async function read(contents, dateFormat, repo) {
  const file = await withUpload(Readable.from([Buffer.from(contents)]), (text) =>
    StarFile.read(text, { dateFormat, repo }, day('2026-01-01')),
  );
  return [...file.histories(0)].map(({ name, readings }) => [
    name,
    ...readings.flatMap((reading) => [reading.day, reading.stars]),
  ]);
}

describe('a cell', () => {
  it.each([
    '2025-01-28',
    '2025/1/28',
    '2025.01.28',
    '20250128',
    '2025-01-27T23:30:00-01:00',
    '2025-01-28 4:05 PM',
    '28 Jan 2025',
    '28-JAN-25',
    'Tuesday, January 28th, 2025',
    '45685',
    'Tue Jan 28 2025 13:00:00 GMT+0100 (Central European Standard Time)',
    'Mon Jan 27 2025 20:00:00 GMT-0800',
    'Wed Jan 29 2025 05:00:00 GMT+0900 (日本標準時)',
  ])('is a date as %s', (cell) => expect(parseDate(cell)).toBe(day('2025-01-28')));

  it.each(['26-12-20', '2025-02-30', '31/31/2025', '2025', 'soon', '28 Foo 2025'])('rejects %s as a date', (cell) =>
    expect(parseDate(cell)).toBeUndefined(),
  );

  it.each([
    '1234567',
    '1,234,567',
    '1.234.567',
    '1 234 567',
    '1\u202f234\u202f567',
    "1'234'567",
    '12,34,567',
    '1234567.0',
    '1,234,567.00',
    '+1234567',
    '1.234567E+06',
    '１２３４５６７',
  ])('is a count as %s', (cell) => expect(parseCount(cell)).toBe(1_234_567));

  it('is a count as 7E+00', () => expect(parseCount('7E+00')).toBe(7));

  it.each(['-5', '12.5', '1,23', '1.2k', '1.2E+06', '1E+06', '1,234.567', '99999999999', ''])(
    'is no count as "%s"',
    (cell) => expect(parseCount(cell)).toBeUndefined(),
  );
});

describe('a file', () => {
  const clean = 'date,repo,stars\n2025-01-02,acme/api,12345\n2025-01-28,acme/api,12400\n';
  const expected = [['acme/api', day('2025-01-02'), 12_345, day('2025-01-28'), 12_400]];

  it.each([
    ['clean', clean],
    ['with a BOM and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['in UTF-16 with tabs', Buffer.from(`\ufeff${clean.replaceAll(',', '\t')}`, 'utf16le')],
    [
      'from a German Excel',
      'sep=;\nSterne, Q1;;\n;;\nDate;Repo;Stars\n02.01.2025;acme/api;12.345\n;;\n28.01.2025;acme/api;12.400',
    ],
    [
      'from an American one',
      ' STARS ,Note,Repo,Date\n"12,345","two\nlines",acme/api,1/2/25\n"12,400",, https://github.com/acme/api ,1/28/25 0:00,',
    ],
    ['with a wrapped heading', clean.replace('stars', 'stars,"my\nnote"')],
    ['joined to itself', clean + clean],
  ])('reads the same %s', async (_, contents) => {
    expect(await read(contents)).toEqual(expected);
  });

  it('rejects an unquoted thousands separator', async () => {
    await expect(read('date,repo,stars,\n2025-01-01,a/b,12,345')).rejects.toThrow('more cells than the header');
  });

  it('takes the order of day and month from dateFormat', async () => {
    const dayUnder = async (order) => (await read('date,repo,stars\n01/02/2025,a/b,1', order))[0][1];
    expect([await dayUnder('DMY'), await dayUnder('MDY')]).toEqual([day('2025-02-01'), day('2025-01-02')]);
  });

  it.each([
    ['01/02/2025,a/b,1', 'Line 2, column date: "01/02/2025" could be day first or month first'],
    ['28/01/2025,a/b,1\n01/28/2025,a/b,1', 'Line 3, column date: "01/28/2025" is not a date in the order DMY'],
    ['2026-01-03,a/b,1', 'is in the future'],
    ['\n2025-01-01,b,1', 'Line 3, column repo'],
    ['2025-01-01,a/b', 'Line 2, column stars: is empty'],
    ['2025-01-01,a/b,12,345', 'Line 2 has more cells than the header'],
    ['2025-01-01,a/b,1\n2025-01-02,"a/b,1', 'Line 3 is not valid CSV'],
    ['', 'no rows'],
  ])('is rejected with %j', async (rows, cause) => {
    await expect(read(`date,repo,stars\n${rows}`)).rejects.toThrow(cause);
  });
});

describe("star-history's export", () => {
  it.each([
    'Central European Standard Time',
    'Москва, стандартное время',
    'GMT+03:00',
    'Myanmar (Burma) Time',
    'a, b, c',
  ])('is read without a header, or with one, in the zone %s', async (zone) => {
    const rows = [19, 20]
      .map((date) => `acme/api,Wed Nov ${date} 2025 13:00:00 GMT+0100 (${zone}),${date}00\n`)
      .join('');
    const expected = [['acme/api', day('2025-11-19'), 1_900, day('2025-11-20'), 2_000]];
    expect([await read(rows), await read(`Repository,Date,Stars\n${rows}`)]).toEqual([expected, expected]);
  });

  const DATE = 'Wed Nov 19 2025 13:00:00 GMT+0100 (Central European Standard Time)';
  const LAST_ROW = `acme/api,${DATE.replace('19', '20')},2000`;

  it.each([
    ['no-break spaces', `acme/api,${DATE.replaceAll(' ', '\u00a0')},1900`],
    ['a date that was typed over', 'acme/api,2025-11-19,1900'],
    ['titles above it', `Stars of acme/api\nacme/api,,\nProject,When,Count\nacme/api,${DATE},1900`],
  ])('keeps a first row with %s', async (_, start) => {
    expect(await read(`${start}\n${LAST_ROW}`)).toEqual([
      ['acme/api', day('2025-11-19'), 1_900, day('2025-11-20'), 2_000],
    ]);
  });

  it.each([
    ['date', 'acme/api,soon,1900'],
    ['date', 'acme/api,,1900'],
    ['repo', `acme api,${DATE},1900`],
    ['repo', `,${DATE},1900`],
  ])('names the column %s of the damaged first row %s', async (column, row) => {
    await expect(read(`${row}\n${LAST_ROW}`)).rejects.toThrow(`Line 1, column ${column}`);
  });
});

describe('a file of one repository', () => {
  const FILE = 'date,day-stars,total-stars\n01-02-2025,5,105\n02-02-2025,7,112\n';

  it.each(['', 'Total,12,112', 'TOTAL:,12,\n\n'])('is read day first, with the closing row "%s"', async (closing) => {
    expect(await read(FILE + closing, undefined, 'acme/api')).toEqual([
      ['acme/api', day('2025-02-01'), 105, day('2025-02-02'), 112],
    ]);
  });

  it.each([
    [FILE, undefined, "name the file's repository with --repo"],
    [`${FILE}Total,12,112\n03-02-2025,1,113`, 'acme/api', 'Line 4, column date: "Total" must be a date'],
    ['date,repo,stars\n2025-02-01,acme/web,5', 'acme/api', 'is not acme/api, which the request names'],
  ])('is refused with the reason', async (file, repo, reason) => {
    await expect(read(file, undefined, repo)).rejects.toThrow(reason);
  });
});
