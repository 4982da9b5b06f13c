// The least that an oxlint JS plugin can cost: one rule that is shown every call and does nothing with it.
export default {
  meta: { name: 'baseline' },
  rules: { 'visit-calls': { create: () => ({ CallExpression() {} }) } },
}
