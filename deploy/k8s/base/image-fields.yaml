# So that an overlay's `images` also renames the image that the operator gives to its Jobs.
images:
  - kind: Deployment
    path: spec/template/metadata/annotations/regreen.dev\/image
