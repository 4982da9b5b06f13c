import type { Program, SourceFile } from 'typescript'
import { isCorePackage } from '../../cordis/packages.js'
import { manifestOf } from '../../project/manifest.js'
import type { Hosts } from './compiler-host.js'
import { causeOf } from '../terminal.js'
import type { Project } from '../files/tsconfig.js'
import { ts } from '../typescript.js'

/** Gives a program in which the file has that text, which differs from the disk between the passes of `--fix`. */
export type Types = (path: string, text: string) => Program

/** The types of a project, or else the reason why they are of no use. */
export function openProject({ commandLine }: Project, hosts: Hosts): Types | string {
  const { fileNames: rootNames, options, projectReferences } = commandLine
  const build = (oldProgram?: Program): Program =>
    ts.createProgram({ rootNames, options, projectReferences, oldProgram, host: hosts.hostFor(options) })
  let program: Program
  hosts.trim()
  try {
    program = build()
    if (!program.getSourceFiles().some(declaresContext)) return 'the types of Cordis are not imported, or do not resolve'
    program.getTypeChecker()
  } catch (error) {
    // A file may have been left half bound.
    hosts.trim(0)
    return `TypeScript could not load the project: ${causeOf(error)}`
  }
  return (path, text) => {
    if (program.getSourceFile(path)?.text !== text) {
      hosts.setText(path, text)
      program = build(program)
    }
    return program
  }
}

function declaresContext(file: SourceFile): boolean {
  return file.statements.some(node => (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)) && node.name?.text === 'Context')
    && isCorePackage(manifestOf(file.fileName)?.name ?? '')
}
