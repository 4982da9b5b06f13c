import awaitAsyncEffect from './await-async-effect.js'
import awaitDelete from './await-delete.js'
import noCleanupAtSetup from './no-cleanup-at-setup.js'
import noDiscardedDisposer from './no-discarded-disposer.js'
import noEmitBeforeDisposer from './no-emit-before-disposer.js'
import noFinallyCleanup from './no-finally-cleanup.js'
import noFloatingCleanup from './no-floating-cleanup.js'
import noIgnoredPluginReturn from './no-ignored-plugin-return.js'
import noLateAcquisition from './no-late-acquisition.js'
import noLegacyLifecycle from './no-legacy-lifecycle.js'
import noOuterContext from './no-outer-context.js'
import noParentAsOwner from './no-parent-as-owner.js'
import noPrematureAwait from './no-premature-await.js'
import noPrivateInService from './no-private-in-service.js'
import noRacingCleanups from './no-racing-cleanups.js'
import noSampledService from './no-sampled-service.js'
import noThrowBeforeDisposer from './no-throw-before-disposer.js'
import noThrowingCleanup from './no-throwing-cleanup.js'
import noUnadoptedDisposer from './no-unadopted-disposer.js'
import noUndrainedWork from './no-undrained-work.js'
import noUnownedResource from './no-unowned-resource.js'
import noWrappedRawDispose from './no-wrapped-raw-dispose.js'
import prependInternalUpdate from './prepend-internal-update.js'
import requireInject from './require-inject.js'
import requireProvide from './require-provide.js'
import returnExactDisposer from './return-exact-disposer.js'
import type { CordisRule } from './support/create-rule.js'
import validEffectResult from './valid-effect-result.js'
import validInject from './valid-inject.js'
import validWaterfallListener from './valid-waterfall-listener.js'

export const rules: Record<string, CordisRule> = {
  'no-wrapped-raw-dispose': noWrappedRawDispose,
  'no-unadopted-disposer': noUnadoptedDisposer,
  'await-delete': awaitDelete,
  'prepend-internal-update': prependInternalUpdate,
  'no-finally-cleanup': noFinallyCleanup,
  'no-discarded-disposer': noDiscardedDisposer,
  'no-ignored-plugin-return': noIgnoredPluginReturn,
  'valid-effect-result': validEffectResult,
  'no-cleanup-at-setup': noCleanupAtSetup,
  'no-legacy-lifecycle': noLegacyLifecycle,
  'require-inject': requireInject,
  'valid-inject': validInject,
  'no-unowned-resource': noUnownedResource,
  'no-outer-context': noOuterContext,
  'no-emit-before-disposer': noEmitBeforeDisposer,
  'no-floating-cleanup': noFloatingCleanup,
  'no-premature-await': noPrematureAwait,
  'return-exact-disposer': returnExactDisposer,
  'no-parent-as-owner': noParentAsOwner,
  'no-sampled-service': noSampledService,
  'no-undrained-work': noUndrainedWork,
  'no-racing-cleanups': noRacingCleanups,
  'await-async-effect': awaitAsyncEffect,
  'no-late-acquisition': noLateAcquisition,
  'no-throw-before-disposer': noThrowBeforeDisposer,
  'no-throwing-cleanup': noThrowingCleanup,
  'valid-waterfall-listener': validWaterfallListener,
  'no-private-in-service': noPrivateInService,
  'require-provide': requireProvide,
}
