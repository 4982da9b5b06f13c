import { modelOf, type RuleContext } from './file-model.js'
import { effectBodiesOf } from './lifecycle/effects.js'
import { pluginsOf } from './lifecycle/plugins.js'
import { mayHoldCordisCode } from './prefilter.js'
import { cordisCalls } from './values/calls.js'

export { mayHoldCordisCode }

/** Whether the analysis recognised a plugin, an effect or a listener in the file. */
export function holdsCordisCode(context: RuleContext): boolean {
  if (!mayHoldCordisCode(context.sourceCode.text)) return false
  const file = modelOf(context)
  return pluginsOf(file).length > 0 || effectBodiesOf(file).length > 0 || cordisCalls(file, ['on', 'plugin', 'inject']).length > 0
}
