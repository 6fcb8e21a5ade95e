import type { LinePattern } from '../line-pattern';

const NETWORK = [
  /Could ?n(?:o|')t resolve (?:host|proxy)|[Uu]nable to resolve host|Temporary failure (?:in name resolution|resolving)|Name or service not known|Failed to resolve '|failed to lookup address|no such host|server misbehaving|UnknownHostException|\b(?:ENOTFOUND|EAI_AGAIN)\b/,
  /[Cc]onnection (?:refused|reset|timed out)|[Cc]onnect(?:ion)? time(?:d )?out|(?:Failed|[Uu]nable|Could ?n(?:o|')t|Cannot) (?:to )?connect to |[Nn]etwork is unreachable|[Nn]o route to host|\bE(?:CONNREFUSED|CONNRESET|TIMEDOUT|SOCKETTIMEDOUT|HOSTUNREACH|NETUNREACH)\b/,
  /i\/o timeout|TLS handshake timeout|Client\.Timeout exceeded|Read timed out|Operation timed out|Timeout was reached|socket hang up|RPC failed|early EOF|remote end hung up|network failure|SSL error: |SSL_ERROR_SYSCALL|gnutls_handshake\(\) failed|Max retries exceeded with url|NU1301: Unable to load the service index/,
  /\b(?:Get|Head|Post|Put) "https?:\S+": (?:unexpected )?(?:EOF|net\/http|dial |read |context deadline)/,
  /\b(?:429|50[0234])[:,]? \(?(?:Too Many Requests|Internal Server Error|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out|Server Error)|(?:returned error|HTTP(?: error)?(?: status)?|[Ss]tatus code|[Rr]esponse code):? (?:429|50[0234])\b|[Rr]ate limit exceeded|toomanyrequests/,
];

const MACHINE = [
  /[Nn]o space left on device|\bENOSPC\b|Disk quota exceeded|Cannot allocate memory|OOMKilled|Input\/output error|signal: (?:9, SIGKILL|killed)|Killed signal terminated|\d+ Killed /,
  /^Killed$/,
  // A clone that the runner reuses is damaged.
  /fatal: (?:bad object|loose object .* is corrupt|Unable to create '.*\.lock': File exists)|error: object file .* is empty/,
  // A compiler that crashes says nothing about the code that it was given.
  /internal compiler error|compiler unexpectedly panicked|panicked at .*\/rustc\/\w+\/compiler\//,
  /(?:rustc|clang\S*|cc1\w*|\bld)\b.*(?:signal: (?:7|11), SIG|interrupted by SIGSEGV)/,
];

const RUNNER = [
  /^(?:ERROR: Job failed \(system failure\)|ERROR: Preparation failed|The runner has received a shutdown signal|The (?:self-)?hosted runner.* lost communication|No runner matching the specified labels|This job is stuck because|Exited with status -1 \(agent lost\))/,
  /Cannot connect to the Docker daemon|pod failed to come online|Agent was removed|ChannelClosedException/,
];

const DOWNLOADS = [
  /[Ff]ailed to pull image|ErrImagePull|ImagePullBackOff|pull access denied|manifest (?:for \S+ not found|unknown)|failed to resolve (?:source metadata|reference)|error pulling image|failed to solve: \S+: \S+\/\S+: not found$/,
  /Unable to resolve action|Failed to download (?:action|archive)|Failed to resolve action download info/,
  /[Ff]ailed to fetch (?:some objects|.?https?:)|Could not transfer artifact|Hash Sum mismatch|smudge filter lfs failed/,
  /^E: The repository .* (?:is not signed|Release file)/,
];

export const INFRASTRUCTURE: readonly LinePattern[] = [
  // When its last attempt fails too, pip says only that it found no such package.
  { kind: 'infrastructure', pattern: /^WARNING: Retrying \(Retry\(total=0\b.* connection broken/ },
  // The tool tries again, and reports an error if that fails too.
  {
    kind: 'mention',
    pattern: /^(?:[Ww]arning|WARNING|WARN|W|\[WARN(?:ING)?\]):? .*(?:[Rr]etry|tries remaining|[Ff]ailed|[Ee]rror)/,
  },
  ...[...NETWORK, ...MACHINE, ...RUNNER, ...DOWNLOADS].map((pattern): LinePattern => ({
    kind: 'infrastructure',
    pattern,
  })),
];
