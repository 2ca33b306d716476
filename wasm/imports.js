/* global addToLibrary */
// Imported as it is given, with no wrapper, so that it can be a WebAssembly.Suspending.
addToLibrary({ awaitBytes: '=Module["awaitBytes"]' });
