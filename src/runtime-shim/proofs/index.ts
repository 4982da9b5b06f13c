import type { Proof } from '../proof.js'
import { awaitAsyncEffect } from './await-async-effect.js'
import { awaitDelete } from './await-delete.js'
import { noCleanupAtSetup } from './no-cleanup-at-setup.js'
import { noDiscardedDisposer } from './no-discarded-disposer.js'
import { noEmitBeforeDisposer } from './no-emit-before-disposer.js'
import { noFinallyCleanup } from './no-finally-cleanup.js'
import { noFloatingCleanup } from './no-floating-cleanup.js'
import { noIgnoredPluginReturn } from './no-ignored-plugin-return.js'
import { noLateAcquisition } from './no-late-acquisition.js'
import { noLegacyLifecycle } from './no-legacy-lifecycle.js'
import { noOuterContext } from './no-outer-context.js'
import { noParentAsOwner } from './no-parent-as-owner.js'
import { noPrematureAwait } from './no-premature-await.js'
import { noPrivateInService } from './no-private-in-service.js'
import { noRacingCleanups } from './no-racing-cleanups.js'
import { noSampledService } from './no-sampled-service.js'
import { noThrowBeforeDisposer } from './no-throw-before-disposer.js'
import { noThrowingCleanup } from './no-throwing-cleanup.js'
import { noUnadoptedDisposer } from './no-unadopted-disposer.js'
import { noUndrainedWork } from './no-undrained-work.js'
import { noUnownedResource } from './no-unowned-resource.js'
import { noWrappedRawDispose } from './no-wrapped-raw-dispose.js'
import { prependInternalUpdate } from './prepend-internal-update.js'
import { requireInject } from './require-inject.js'
import { requireProvide } from './require-provide.js'
import { returnExactDisposer } from './return-exact-disposer.js'
import { validEffectResult } from './valid-effect-result.js'
import { validInject } from './valid-inject.js'
import { validWaterfallListener } from './valid-waterfall-listener.js'

/** The proof of each rule, by the rule's name. */
export const proofs: Readonly<Record<string, Proof>> = {
  'await-async-effect': awaitAsyncEffect,
  'await-delete': awaitDelete,
  'no-cleanup-at-setup': noCleanupAtSetup,
  'no-discarded-disposer': noDiscardedDisposer,
  'no-emit-before-disposer': noEmitBeforeDisposer,
  'no-finally-cleanup': noFinallyCleanup,
  'no-floating-cleanup': noFloatingCleanup,
  'no-ignored-plugin-return': noIgnoredPluginReturn,
  'no-late-acquisition': noLateAcquisition,
  'no-legacy-lifecycle': noLegacyLifecycle,
  'no-outer-context': noOuterContext,
  'no-parent-as-owner': noParentAsOwner,
  'no-premature-await': noPrematureAwait,
  'no-private-in-service': noPrivateInService,
  'no-racing-cleanups': noRacingCleanups,
  'no-sampled-service': noSampledService,
  'no-throw-before-disposer': noThrowBeforeDisposer,
  'no-throwing-cleanup': noThrowingCleanup,
  'no-unadopted-disposer': noUnadoptedDisposer,
  'no-undrained-work': noUndrainedWork,
  'no-unowned-resource': noUnownedResource,
  'no-wrapped-raw-dispose': noWrappedRawDispose,
  'prepend-internal-update': prependInternalUpdate,
  'require-inject': requireInject,
  'require-provide': requireProvide,
  'return-exact-disposer': returnExactDisposer,
  'valid-effect-result': validEffectResult,
  'valid-inject': validInject,
  'valid-waterfall-listener': validWaterfallListener,
}
