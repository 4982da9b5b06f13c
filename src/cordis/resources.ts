// Things outside Cordis that keep running until they are released: how each is acquired, and each way in which it is released.
import { CANCELLERS } from './platform.js'

export interface ResourceKind {
  /** What a message calls it. */
  noun: string
  /** It holds nothing until one of these methods is called. */
  startedBy?: readonly string[]
  /** What that method returns: the object that it is called on, or the only thing that has the release, as with Express's `listen`. */
  startGives?: 'itself' | 'handle'
  /** The methods of the handle that release it. The first is the one to advise. */
  methods: readonly string[]
  /** The functions that release the handle that they are given. */
  functions?: RegExp
  /** The functions that release it without its handle. */
  sweepers?: RegExp
  /** The release to advise, where a bare call of the first method is none, or can hang or throw. `$` stands for the handle. */
  advice?: string
  /** A sentence on what that release cannot do. */
  caveat?: string
  /** There is one for the whole process, which the next load takes over, and whose release needs no handle. */
  isSingle?: boolean
  /** Its maker, or the method that starts it, takes an AbortSignal that releases it. */
  takesSignal?: boolean
  /** `process.kill` ends it by its `pid`. */
  hasPid?: boolean
  /** It is started with a transport, whose release is its own too. */
  hasTransport?: boolean
  /** These methods, of the handle or of one of its streams, may tell it to end itself. */
  messages?: readonly string[]
  /** Closed while it connects, it emits `error`, which ends the process unless something listens. */
  failsIfClosedEarly?: boolean
  /** Only what it receives ends with its release: it sends by HTTP. */
  sendsWhenReleased?: boolean
  /** Whether it goes on doing things by itself, and is not merely held open. */
  isActive: boolean
  /**
   * `never`: it lasts until it is released, wherever it is made. `after-use`: one that is made for a single request is often left to end
   * by itself. `by-itself`: it may well do so anywhere, so only a release that the author wrote shows that it needs one.
   */
  ends: 'never' | 'after-use' | 'by-itself'
}

interface Row extends ResourceKind {
  /** The paths, from a global, a module or `ctx`, of the functions and classes that make one. `a().b` is a method of what `a` gives. */
  makers: RegExp
}

export const INTERVAL: Row = {
  noun: 'interval',
  makers: /^setInterval$/,
  methods: ['close'],
  functions: CANCELLERS,
  isActive: true,
  ends: 'never',
}
/** These count only where they set themselves again, or wait for long. */
export const TIMEOUT: Row = {
  ...INTERVAL,
  noun: 'timeout',
  makers: /^(?:setTimeout|setImmediate|requestAnimationFrame|requestIdleCallback)$/,
}
export const ELEMENT: Row = {
  noun: 'element', makers: /^document\.createElement(?:NS)?$/, methods: ['remove', 'replaceWith'], isActive: true, ends: 'after-use',
}
export const OBSERVER: Row = {
  noun: 'observer', makers: /^(?:(?:Mutation|Resize|Intersection)|(?:perf_hooks\.)?Performance)Observer$/, startedBy: ['observe'],
  methods: ['disconnect', 'unobserve'], isActive: true, ends: 'never',
}

const active = { isActive: true, ends: 'never' } as const
const connection = { isActive: true, ends: 'after-use' } as const
const watcher = { ...active, noun: 'watcher', takesSignal: true } as const
const server = {
  ...active, noun: 'server', methods: ['close'], caveat: 'Clients that are connected stay so, unless you end them too.',
} as const
const listening = { ...server, startedBy: ['listen'], takesSignal: true } as const
const socket = { ...connection, noun: 'socket', takesSignal: true } as const
const webSocket = { ...socket, methods: ['close', 'terminate'] } as const
const client = { ...connection, noun: 'client' } as const
const inbox = { ...client, sendsWhenReleased: true } as const
const held = { isActive: false, ends: 'after-use' } as const
const database = { ...held, noun: 'database' } as const
const mysql = { ...database, methods: ['end', 'destroy', 'close'] } as const
const redis = { ...database, startedBy: ['connect'], methods: ['destroy', 'quit', 'QUIT', 'disconnect', 'close', 'end'] } as const
const mongoose = {
  ...database, methods: ['close', 'destroy', 'disconnect'], sweepers: /^mongoose\.(?:disconnect|connections?\..*\b(?:close|destroy|\[\]))$/,
} as const

const RESOURCES: readonly Row[] = [
  INTERVAL,
  TIMEOUT,
  ELEMENT,
  OBSERVER,
  { ...watcher, makers: /^fs\.watch$|^node-watch$/, methods: ['close'] },
  { ...watcher, makers: /^chokidar\.watch$/, methods: ['close'], takesSignal: false },
  { ...watcher, makers: /^fs\.watchFile$/, methods: [], sweepers: /^fs\.unwatchFile$/, advice: 'unwatchFile(…)' },
  { ...watcher, makers: /^@parcel\/watcher\.subscribe$/, methods: ['unsubscribe'], sweepers: /^@parcel\/watcher\.unsub/ },
  { ...listening, makers: /^(?:https?|http2|net|tls)\.(?:create(?:Secure)?)?Server$/, startGives: 'itself' },
  { ...listening, makers: /^(?:express|koa)$/, startGives: 'handle' },
  { ...listening, makers: /^fastify(?:\.fastify)?$/, caveat: 'It waits for connected clients, unless `forceCloseConnections` is on.' },
  { ...server, makers: /^ws\.(?:WebSocket)?Server$/ },
  {
    ...active,
    noun: 'job',
    makers: /^node-cron\.(?:schedule|createTask)$|^croner(?:\.Cron)?$/,
    methods: ['stop', 'destroy'],
    sweepers: /^node-cron\.getTasks$|^croner\.scheduledJobs/,
  },
  { ...active, noun: 'job', makers: /^cron\.(?:CronJob(?:\.from)?|job)$/, methods: ['stop'] },
  {
    ...active,
    noun: 'job',
    makers: /^node-schedule\.scheduleJob$/,
    methods: ['cancel'],
    advice: '$?.cancel()',
    sweepers: /^node-schedule\.(?:cancelJob|gracefulShutdown|scheduledJobs)/,
  },
  {
    ...active,
    noun: 'interceptor',
    makers: /^axios\.interceptors\.\w+\.use$/,
    methods: [],
    sweepers: /^axios\.interceptors\.\w+\.(?:eject|clear)$/,
    advice: 'axios.interceptors.….eject(id)',
  },
  { ...active, noun: 'hotkey', makers: /^hotkeys-js$/, methods: [], sweepers: /^hotkeys-js\.(?:unbind|del)/, advice: 'hotkeys.unbind(…)' },
  { ...active, noun: 'channel', makers: /^(?:worker_threads\.)?BroadcastChannel$/, methods: ['close'], ends: 'after-use' },
  { ...webSocket, makers: /^(?:(?:undici\.)?WebSocket|isomorphic-ws|reconnecting-websocket)$/ },
  { ...webSocket, makers: /^ws(?:\.WebSocket)?$/, failsIfClosedEarly: true, takesSignal: false },
  {
    ...socket,
    makers: /^(?:eventsource\.)?EventSource$|^eventsource$|^http2\.connect$|^dgram\.createSocket$/,
    methods: ['close', 'destroy'],
  },
  { ...socket, makers: /^(?:net|tls)\.(?:connect|createConnection)$/, methods: ['destroy', 'end', 'destroySoon', 'resetAndDestroy'] },
  { ...socket, makers: /^net\.Socket$/, startedBy: ['connect'], methods: ['destroy', 'end', 'destroySoon', 'resetAndDestroy'] },
  { ...socket, makers: /^socket\.io-client(?:\.io|\.connect)?$/, methods: ['disconnect', 'close'] },
  { ...client, makers: /^mqtt\.connect(?:Async)?$/, methods: ['end', 'endAsync'], advice: '$.end(true)' },
  { ...client, makers: /^mineflayer\.createBot$/, methods: ['end', 'quit'] },
  { ...client, makers: /^amqplib\.connect$|^nats\.connect$/, methods: ['close', 'drain'] },
  { ...client, makers: /^kafkajs\.Kafka\(\)\.(?:consumer|producer|admin)$/, startedBy: ['connect'], methods: ['disconnect'] },
  { ...client, makers: /^rcon-client\.Rcon\.connect$/, methods: ['end'] },
  { ...socket, makers: /^(?:bonjour|bonjour-service(?:\.Bonjour)?|multicast-dns)$/, methods: ['destroy'] },
  { ...client, makers: /^discord\.js\.Client$/, startedBy: ['login'], methods: ['destroy'] },
  { ...inbox, makers: /^telegraf\.Telegraf$/, startedBy: ['launch'], methods: ['stop'], caveat: 'It throws until polling has begun.' },
  { ...inbox, makers: /^node-telegram-bot-api$/, methods: ['stopPolling'] },
  { ...inbox, makers: /^grammy\.Bot$/, startedBy: ['start'], methods: ['stop'], advice: '$.stop().catch(() => {})' },
  { ...inbox, makers: /^@larksuiteoapi\/node-sdk\.WSClient$/, startedBy: ['start'], methods: ['close'] },
  {
    ...inbox,
    makers: /^@larksuite(?:oapi\/node-sdk|\/channel)\.createLarkChannel$|^dingtalk-stream\.DWClient$/,
    startedBy: ['connect'],
    methods: ['disconnect'],
  },
  { ...client, makers: /^@wecom\/aibot-node-sdk\.WSClient$/, startedBy: ['connect'], methods: ['disconnect'] },
  { ...client, makers: /^@slack\/socket-mode\.SocketModeClient$/, startedBy: ['start'], methods: ['disconnect'] },
  { ...client, makers: /^icqq\.(?:createClient|Client)$/, startedBy: ['login'], methods: ['logout', 'terminate'] },
  { ...client, makers: /^imapflow\.ImapFlow$/, startedBy: ['connect'], methods: ['close', 'logout'] },
  {
    ...client,
    makers: /^@modelcontextprotocol\/sdk\/client(?:\/index\.js)?\.Client$/,
    startedBy: ['connect'],
    methods: ['close'],
    hasTransport: true,
  },
  { ...connection, noun: 'view', makers: /^ink\.render$/, methods: ['unmount'] },
  { ...connection, noun: 'reader', makers: /^readline(?:\/promises)?\.createInterface$/, methods: ['close'], takesSignal: true },
  { ...connection, noun: 'worker', makers: /^(?:worker_threads\.)?Worker$/, methods: ['terminate'], messages: ['postMessage'] },
  { ...held, noun: 'worker', makers: /^tesseract\.js\.createWorker$/, methods: ['terminate'] },
  {
    ...connection,
    noun: 'process',
    makers: /^child_process\.(?:spawn|fork)$|^(?:node-pty\.spawn|cross-spawn)$/,
    methods: ['kill', 'disconnect', 'destroy'],
    takesSignal: true,
    hasPid: true,
    messages: ['send', 'write', 'end'],
    ends: 'by-itself',
  },
  {
    ...held,
    noun: 'browser',
    methods: ['close', 'disconnect'],
    ends: 'never',
    makers: /^(?:puppeteer(?:-core|-extra)?|playwright(?:-core)?\.(?:chromium|firefox|webkit))\.launch(?:PersistentContext)?$/,
  },
  {
    ...database,
    makers: /^(?:sqlite\.(?:DatabaseSync|open)|better-sqlite3|sqlite3\.(?:verbose\(\)\.)?Database|bun:sqlite\.Database|(?:classic-)?level\.\w*Level)$/,
    methods: ['close'],
  },
  // Without a callback, a connect that fails meanwhile is an uncaught error.
  { ...mysql, makers: /^mysql2?\.createConnection$/, advice: '$.destroy()' },
  { ...mysql, makers: /^mysql2?\.createPool(?:Cluster)?$/, advice: '$.end(() => {})' },
  { ...mysql, makers: /^mysql2\/promise\.createPool(?:Cluster)?$/, methods: ['end'], advice: '$.end().catch(() => {})' },
  { ...mysql, makers: /^mysql2\/promise\.createConnection$|^mariadb\.create(?:Pool|Connection)$/ },
  { ...database, makers: /^pg\.Pool$/, methods: ['end'], caveat: 'It waits until each client that is checked out is released.' },
  { ...database, makers: /^pg\.Client$/, startedBy: ['connect'], methods: ['end'] },
  { ...database, makers: /^postgres$/, methods: ['end', 'close'], advice: '$.end({ timeout: 1 })' },
  // `quit()` waits for the server, which may be down, or in a blocking command.
  { ...redis, makers: /^(?:redis|@redis\/client)\.createClient(?:\(\)\.duplicate)?$/, advice: '$.isOpen && $.disconnect()' },
  { ...redis, makers: /^(?:redis|@redis\/client)\.create(?:ClientPool|Cluster|Sentinel)$/ },
  { ...database, makers: /^ioredis(?:\.Redis)?(?:\.Cluster|\(\)\.duplicate)?$/, methods: ['disconnect', 'quit', 'end'] },
  { ...database, makers: /^mongodb\.MongoClient(?:\.connect)?$/, methods: ['close'] },
  // Its own `close()` waits for a connect that may never end.
  { ...mongoose, makers: /^mongoose\.createConnection$/, advice: 'Promise.all([$.getClient()?.close(), $.close()])' },
  { ...mongoose, makers: /^mongoose\.connect$/, advice: 'mongoose.disconnect()', isSingle: true },
  { ...database, makers: /^typeorm\.DataSource$/, startedBy: ['initialize'], methods: ['destroy'], advice: '$.isInitialized && $.destroy()' },
  { ...database, makers: /^sequelize(?:-typescript)?(?:\.Sequelize)?$/, methods: ['close'] },
  { ...database, makers: /^@prisma\/client\.PrismaClient$/, methods: ['$disconnect'] },
  { ...database, makers: /^knex(?:\.knex)?$/, methods: ['destroy'], caveat: 'It waits until each open transaction has ended.' },
  // Koishi's service keeps the browser, and gives each caller a tab of its own.
  { ...held, noun: 'page', makers: /^ctx\.puppeteer\.page$/, methods: ['close'] },
  // dsh ties it to no Fiber, and refuses to open it a second time.
  { ...held, noun: 'storage domain', makers: /^ctx\.storageDomain\.open$/, methods: ['close'], ends: 'never' },
  { ...held, noun: 'file', makers: /^fs\.openSync$/, methods: [], functions: /^fs\.close(?:Sync)?$/ },
  { ...held, noun: 'file', makers: /^fs\/promises\.open$/, methods: ['close', 'createReadStream', 'createWriteStream', 'readLines'] },
  { ...held, noun: 'file', makers: /^fs\.createWriteStream$/, methods: ['end', 'close', 'destroy'], takesSignal: true },
]

const kinds = new Map<string, ResourceKind | undefined>()

export function resourceKindOf(path: string): ResourceKind | undefined {
  if (!kinds.has(path)) kinds.set(path, RESOURCES.find(({ makers }) => makers.test(path)))
  return kinds.get(path)
}

/** These give a promise of the handle. */
export const MAKES_LATER = /\.(?:launch\w*|page|open|subscribe|connectAsync|createWorker)$|^(?:amqplib|nats|rcon-client|mongodb|mongoose)\.(?:\w+\.)?connect$|^(?:mysql2\/promise|mariadb)\.createConnection$/

/** Methods that may give their handle back, at once or by a promise, or a view that shares its connection. */
export const GIVES_HANDLE = /^(?:connect|open|start|initialize|promise|asPromise|useDb|getClient|\$extends)$/

/** Methods that set a handle up and give it back, as in `express().use(…).listen(…)`. */
export const CONFIGURES_HANDLE = /^(?:use|register\w*)$/

/** Members of a handle whose release is its own. */
export const INNER_HANDLES = ['server', '_client', 'connection', 'connectionManager']

/** Functions that use a handle and do not keep it. */
export const USES_HANDLE = /^fs\.(?:read|write|appendFile|writeFile|readFile|f(?:stat|sync|datasync|truncate|chmod))v?(?:Sync)?$|^getComputedStyle$|^events\.once$/
