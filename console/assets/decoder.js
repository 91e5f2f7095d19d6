// A worker that finds a barcode in a picture, so that the page stays free for taps and scans.
"use strict";

importScripts("zxing-reader.min.js");
// Left to itself, the library would fetch its other half from a CDN.
ZXingWASM.prepareZXingModule({ overrides: { locateFile: () => new URL("zxing-reader.wasm", location).href } });

const OPTIONS = {
  formats: ["EAN13", "EAN8", "UPCA", "UPCE", "Code128", "DataMatrix", "QRCode"],
  textMode: "Plain", // with the GS1 separators, as a scanner sends it
  maxNumberOfSymbols: 4,
};

// Without its prefix, an EAN-8 could be taken for a UPC-E.
const textOf = ({ text, symbologyIdentifier }) => (symbologyIdentifier === "]E4" ? "]E4" + text : text);

// Of a pack's symbols, a GS1 one has the lot. A QR code may be no more than the maker's web address.
const worth = ({ contentType, text }) =>
  (contentType === "GS1" || text.includes("/01/") ? 2 : Number(/^\d+$/.test(text)));

onmessage = async ({ data: picture, ports: [reply] }) => {
  try {
    const [best] = (await ZXingWASM.readBarcodes(picture, OPTIONS)).sort((a, b) => worth(b) - worth(a));
    reply.postMessage({ text: best ? textOf(best) : "" });
  } catch (error) {
    reply.postMessage({ error: String(error) });
  }
};
