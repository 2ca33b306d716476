const LONGEST = 64;

/**
 * A C++ kernel name loses its return type, namespaces, parameters and inner template arguments.
 * Whatever is then still too long loses its middle.
 */
export function shortName(name: string): string {
  if (name.length <= LONGEST) return name;
  const short = /^void |^\w+\(|::.*[<(]/.test(name.slice(0, 200)) ? shortSignature(name) : name;
  if (short.length <= LONGEST) return short;
  const tail = short.includes(".py(") ? LONGEST - 12 : 16;
  return `${short.slice(0, LONGEST - tail - 1)}…${short.slice(-tail)}`;
}

function shortSignature(name: string): string {
  let short = "";
  let templates = 0;
  let brackets = 0;
  for (const character of name.replace(/^void |\(anonymous namespace\)::/g, "")) {
    if (character === "(") brackets++;
    if (character === "<") templates++;
    if (brackets === 0 && templates < 2) short += character;
    if (character === ")") brackets--;
    if (character === ">") templates--;
  }
  return (
    short.replace(/\b[a-z][a-z0-9_]{0,11}::|::\{lambda#\d+\}|::operator( const)?/g, "").trim() ||
    name
  );
}
