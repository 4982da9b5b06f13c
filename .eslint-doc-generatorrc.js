/** @type {import('eslint-doc-generator').GenerateOptions} */
export default {
  pathRuleList: 'docs/rules/README.md',
  ruleDocSectionInclude: ['Examples', 'Affected versions', 'What is reported', 'When not to use it'],
  ruleDocSectionOptions: false,
  ruleDocTitleFormat: 'prefix-name',
}
