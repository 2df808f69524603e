// Something that a page reads from the server again whenever its key changes.

/**
 * Returns `read(key, load)`, which gives `{value, error, fresh}` at once and calls `changed` when there is more. One
 * request is under way at a time, and the last value stays meanwhile, so scrubbing neither floods nor flickers.
 */
export function resource(changed) {
  let [state, loading] = [{}, false];
  return (key, load) => {
    if (state.key !== key && !loading) {
      loading = true;
      load()
        .then(
          (value) => ({ value }),
          (error) => ({ error }),
        )
        .then((result) => {
          [state, loading] = [{ key, ...result }, false];
          changed();
        });
    }
    return { ...state, fresh: state.key === key };
  };
}
