/** What a listener throws is its own fault: that is reported as uncaught, and the caller goes on. */
export function callListener(call: () => void): void {
  try {
    call();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
