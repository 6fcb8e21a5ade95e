/** Masks the secrets that a CI system did not know about, and so left in its log. */

const MASK = '***';

/** Tokens that their prefix gives away. */
const TOKENS = [
  /\bgh[pousr]_[\w.-]{20,}/,
  /\bgithub_pat_\w{20,}/,
  /\bgl(?:pat|ptt|dt|rt|rtr|cbt|ft|imt|oas|soat|agent|ffct)-[\w.-]{16,}/,
  /\bcnt_[\da-f]{32}_[\w-]+/,
  /\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b/,
  /\bAIza[\w-]{35}/,
  /\bya29\.[\w.-]{20,}/,
  /\b(?:xox[a-z]|xapp)-[\w-]{10,}/,
  /\b(?:npm|hf|dckr_pat|bkua|whsec)_[A-Za-z\d][\w+/=-]{23,}(?<=\d.*)/,
  /\bpypi-Ag[\w-]{20,}/,
  /\b[sr]k_(?:live|test)_\w{16,}/,
  /\bsk-[\w-]{32,}/,
  /\bhv[sb]\.[\w-]{24,}/,
  /\bSG\.[\w-]{16,}\.[\w-]{16,}/,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
];
const TOKEN = new RegExp(TOKENS.map(({ source }) => source).join('|'), 'g');

const SECRET_WORD = String.raw`(?:password|passwd|passphrase|(?:store|key)pass|secret|token|credentials?|_auth|(?:api|app|access|secret|private|account|deploy|master|signing|encryption|license)[_.-]?key)`;
const SECRET_NAME = String.raw`(?:${SECRET_WORD}|[_.-](?:pass|pwd))`;
/** In capitals, any of these words anywhere in the name of a variable is enough. `PWD` alone is the shell's folder. */
const SECRET_VARIABLE = String.raw`\b(?!PWD\b)(?:[A-Z\d]+_){0,6}(?:PASS(?:WORD)?|PWD|SECRET|TOKEN|KEY)(?:_[A-Z\d]+){0,6}`;
const QUOTED = String.raw`"(?:[^"\\]|\\.)+"|'[^']+'|\\"[^"]+"`;
const ASSIGNED = String.raw`(?!\*{3}&)(?:${QUOTED}|[^\s"'&;=](?:[^\s"';]|;(?![\w ]+=|\s|$))*)`;
const MAPPED = String.raw`(?:${QUOTED}|[^\s"',:]{6,}(?=$|[,}"']))`;

/** The first group of each pattern introduces a secret, and is kept. The rest of the match is the secret. */
const INTRODUCED_SECRETS = [
  /(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----).+/g,
  /(:\/\/[^\s/:]*:)(?!\d+[/?#])[^\s"']+(?=@[\w[])/g,
  /(https?:\/\/)[\w.~%-]{16,}(?=[:@](?:\*+@|[\w-]+\.))/g,
  /([?&;](?:[\w.-]*(?:signature|token|secret|password|credential|key|keyid)|sig|jwt|auth|code(?!=\d{1,3}\b))=)[^\s&"'<>]+/gi,
  /(hooks\.slack\.com\/\w+\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]+/g,
  /(\bauthorization\\?["']?\s*[:=]\s*\\?["'[]?(?:(?:basic|bearer|token|digest|api-?key|negotiate|ntlm|oauth|ssws|bot) +)?)(?!bearer\b)[^\s"'\\\]]{6,}/gi,
  /(\bbearer +)(?=[\w.~+/=-]*\d)[\w.~+/=-]{12,}/gi,
  /(\b(?:set-)?cookie["']?: *["']?)\S+=.+/gi,
  /(\bcurl\b.* (?:-u|--user)[ =]["']?[^\s:]+:)[^\s"']+/g,
  /((?:\blogin\b.*|\bsshpass) -p +|\b(?:mysql|mariadb)\w* .*?(?<= )-p(?=\S)|-Dsonar\.login=)\S+/g,
  new RegExp(String.raw`((?:\s--?[\w-]*?|\bset \S*?)${SECRET_NAME} +|\s--key +)(?:${QUOTED}|[^\s-]\S*)`, 'gi'),
  new RegExp(String.raw`(<[\w.-]*${SECRET_NAME}>)[^<]+(?=</)`, 'gi'),
  // A short value of a name such as `sort_key` is more likely a test's data.
  new RegExp(
    String.raw`(${SECRET_WORD}(?:_\w+)?=|(?:[_.-]pass|(?:\b|_)pwd(?!=\/))=|[_.]key=(?=\S{12}))${ASSIGNED}`,
    'gi',
  ),
  new RegExp(String.raw`(${SECRET_VARIABLE}=)${ASSIGNED}`, 'g'),
  new RegExp(String.raw`(${SECRET_VARIABLE}["']?(?: = |: ))(?<!^\s*(?:--- )?PASS: )${MAPPED}`, 'g'),
  // "Unexpected token: punc" and "Invalid token: 'x'" are prose. A name in a mapping starts its line, or is quoted.
  new RegExp(String.raw`((?:^\s*|["'{,] ?)[\w.-]*${SECRET_NAME}\\?["']?(?: = |: ?| => ))${MAPPED}`, 'gi'),
  new RegExp(String.raw`((?<!unexpected )${SECRET_NAME}(?:: | = | is )["']?)(?=[^\s"']*\d)[^\s"']{8,}`, 'gi'),
  /(\bpassword: )[^\s"']{8,}$/gi,
];

export function maskSecrets(text: string): string {
  return text
    .split('\n')
    .map(createKeyMasker())
    .map((line) => INTRODUCED_SECRETS.reduce((masked, secret) => masked.replace(secret, `$1${MASK}`), line))
    .map((line) => line.replace(TOKEN, MASK))
    .join('\n');
}

/** A private key of 16,384 bits is about 200 lines long. */
const MAX_KEY_LINES = 200;
const KEY_TEXT = /[A-Za-z\d+/]{40,}={0,2}|(?<![^\s"'])[A-Za-z\d+/]+={1,2}(?![^\s"'])/g;

/** Returns a function that is given each line in turn, and masks the lines of a private key. */
export function createKeyMasker(): (line: string) => string {
  let linesLeft = 0;
  return (line) => {
    if (line.includes('PRIVATE KEY')) {
      linesLeft = /-----BEGIN /.test(line) && !/-----END /.test(line) ? MAX_KEY_LINES : 0;
      return line;
    }
    if (linesLeft === 0) return line;
    linesLeft--;
    return /^\s*[A-Za-z\d+/]+\s*$/.test(line) ? MASK : line.replace(KEY_TEXT, MASK);
  };
}
