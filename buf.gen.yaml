version: v2
clean: true
plugins:
  - local: protoc-gen-ts_proto
    out: proto/gen
    strategy: all
    opt:
      - outputServices=nice-grpc
      - outputServices=generic-definitions
      - useExactTypes=false
      - enumsAsLiterals=true
      - stringEnums=true
      - importSuffix=.ts
      - forceLong=number
      - useDate=true
      - exportCommonSymbols=false
      - emitDefaultValues=json-methods
