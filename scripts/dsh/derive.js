// What dsh's type declarations say of its services and events. code.js adds what only the JavaScript shows.
import { readdirSync } from 'node:fs'
import { join, relative, sep } from 'node:path'
import ts from 'typescript'
import { bindingOf, readCode } from './code.js'

/** What these provide, on the root context or on an ancestor of every plugin, needs no `inject`. */
const LAUNCHERS = new Set(['cordis-plugin-loader', 'dsh', 'dsh-app-boot', 'dsh-cmdline', 'dsh-client-web'])
const NO_VALUE = ts.TypeFlags.Void | ts.TypeFlags.Undefined

/** Reads every dsh package and Cordis plugin in `scope`, a node_modules/@deepseek-ai folder. */
export function derive(scope) {
  const packages = readdirSync(scope).filter(name => /^(?:dsh(?:-|$)|cordis-plugin-)/.test(name))
  const filesOf = (name, ending) => ts.sys.readDirectory(join(scope, name), [ending], ['**/node_modules'], ['lib/**/*'])
  const code = new Map(packages.map(name => [name, readCode(filesOf(name, '.js'))]))
  const declarations = packages.flatMap(name => filesOf(name, '.d.ts'))
  const program = ts.createProgram(declarations, { strict: true, module: ts.ModuleKind.Preserve, lib: ['lib.es2023.d.ts'], types: [] })
  const checker = program.getTypeChecker()
  const added = name => declarations.flatMap(file => membersAdded(program.getSourceFile(file), name))
  const properties = added('Context').filter(ts.isPropertySignature)

  const provided = packages.filter(name => !LAUNCHERS.has(name)).flatMap(name => code.get(name).provided)
  const rootMembers = [
    ...packages.flatMap(name => [...code.get(name).accessors, ...LAUNCHERS.has(name) ? code.get(name).provided : []]),
    ...properties.map(({ name }) => name.text).filter(name => !provided.includes(name)),
  ]
  const services = provided.filter(name => !name.includes('.'))

  const methods = new Map()
  for (const { name, type } of properties.filter(property => services.includes(property.name.text))) {
    for (const { path, declaration } of disposerMethods(checker, checker.getTypeFromTypeNode(type), [name.text])) {
      const [owner] = relative(scope, declaration.getSourceFile().fileName).split(sep)
      const binding = bindingOf(code.get(owner)?.classes ?? new Map(), declaration.parent.name?.text, path.at(-1))
      // The host and the browser may each have a service of one name.
      methods.set(path.join('.'), (methods.get(path.join('.')) ?? binding) === binding ? binding : 'unread')
    }
  }
  const events = added('Events').filter(event => event.parameters?.at(-1)?.name.text === 'next')
  const waterfalls = new Map(events.map(event => [event.name.text, waterfallOf(checker, event)]))
  const classes = packages.flatMap(name => filesOf(name, '.d.ts').filter(file => /lib\/(?:types\/)?index\.d\.ts$/.test(file))
    .flatMap(file => serviceClassesOf(checker, program.getSourceFile(file)))
    .map(key => `@deepseek-ai/${name}${key === 'default' ? '' : `.${key}`}`))
  return { services, rootMembers, methods, waterfalls, classes }
}

/** The names under which a file exports subclasses of Service. */
function serviceClassesOf(checker, file) {
  const isService = type => type.symbol?.name === 'Service' || !!(type.target ?? type).getBaseTypes()?.some(isService)
  const module = checker.getSymbolAtLocation(file)
  return (module ? checker.getExportsOfModule(module) : []).flatMap(exported => {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported
    return symbol.flags & ts.SymbolFlags.Class && isService(checker.getDeclaredTypeOfSymbol(symbol)) ? exported.name : []
  })
}

/** The members that a file adds to one of Cordis's interfaces. */
function membersAdded(file, interfaceName) {
  return file.statements
    .filter(statement => ts.isModuleDeclaration(statement) && /(?:^|\/)cordis$/.test(statement.name.text))
    .flatMap(({ body }) => body.statements)
    .filter(statement => ts.isInterfaceDeclaration(statement) && statement.name.text === interfaceName)
    .flatMap(({ members }) => members)
}

/** The public methods of a service, and of the objects that it holds, whose every overload returns a disposer. */
function disposerMethods(checker, type, path) {
  return checker.getPropertiesOfType(checker.getNonNullableType(type)).flatMap(member => {
    const [declaration] = member.declarations ?? []
    const isHidden = !declaration || ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier
    if (isHidden || member.name.startsWith('_')) return []
    const memberType = checker.getTypeOfSymbol(member)
    if (memberType.symbol?.name === 'Context') return []
    const overloads = memberType.getCallSignatures()
    if (overloads.length === 0) return path.length === 1 ? disposerMethods(checker, memberType, [...path, member.name]) : []
    return overloads.every(overload => isDisposer(checker, overload.getReturnType())) ? [{ path: [...path, member.name], declaration }] : []
  })
}

function isDisposer(checker, type) {
  const [call] = checker.getAwaitedType(type)?.getCallSignatures() ?? []
  return call?.parameters.length === 0 && alternativesOf(checker, call.getReturnType()).every(({ flags }) => flags & NO_VALUE)
}

function alternativesOf(checker, type) {
  const awaited = checker.getAwaitedType(type) ?? type
  return awaited.isUnion() ? awaited.types : [awaited]
}

function waterfallOf(checker, event) {
  const signature = checker.getSignatureFromDeclaration(event)
  const type = signature.getReturnType()
  const isEmpty = alternativesOf(checker, type).map(({ flags }) => (flags & NO_VALUE) !== 0)
  return {
    nextAt: signature.parameters.length - 1,
    isSync: checker.getAwaitedType(type) === type && isEmpty.includes(false),
    result: !isEmpty.includes(false) ? 'none' : isEmpty.includes(true) ? 'optional' : 'required',
  }
}
