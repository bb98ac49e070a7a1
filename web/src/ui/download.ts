export function download(fileName: string, parts: BlobPart[], type = 'text/plain'): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob(parts, { type }));
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}
