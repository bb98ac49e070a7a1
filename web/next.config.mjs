/** @type {import('next').NextConfig} */
export default {
  output: 'export',
  trailingSlash: true,
  typescript: { ignoreBuildErrors: true }, // `npm run typecheck` does it, so a first start is quicker.
  experimental: { optimizePackageImports: ['@mantine/core', '@mantine/hooks'] },
};
