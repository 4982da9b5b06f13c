import type { Expression, ObjectLiteralExpression, SourceFile } from 'typescript'
import { ts } from '../typescript.js'

/** The object that a JSON file holds. */
export function rootObjectOf({ statements: [root] }: SourceFile): ObjectLiteralExpression {
  if (root && ts.isExpressionStatement(root) && ts.isObjectLiteralExpression(root.expression)) return root.expression
  throw new Error('it does not hold a JSON object')
}

/** The value of a key. Of two with one name the last counts, as at run time. */
export function valueOf({ properties }: ObjectLiteralExpression, key: string): Expression | undefined {
  const property = properties.findLast(({ name }) => name && (ts.isIdentifier(name) || ts.isStringLiteral(name)) && name.text === key)
  if (property && ts.isShorthandPropertyAssignment(property)) return property.name
  return property && ts.isPropertyAssignment(property) ? property.initializer : undefined
}
