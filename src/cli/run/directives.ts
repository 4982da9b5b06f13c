/** A project that also runs these rules under oxlint should need only one comment. */
export function readOxlintDirectives(comments: readonly { value: string }[]): void {
  for (const comment of comments) comment.value = comment.value.replace(/^(\s*)oxlint-(?=disable|enable)/, '$1eslint-')
}
