# Regreen with no server. Include this file, and set two CI/CD variables:
#   REGREEN_GITLAB__TOKEN  a project access token with the scope api and the role Developer, masked
#   IMAGE_OF_REGREEN       the image that Regreen's Dockerfile builds, in a registry of yours
# One of the two jobs runs, after all others. GitLab makes no pipeline that has only jobs of the stage .post.

.regreen:
  stage: .post
  image:
    name: $IMAGE_OF_REGREEN
    entrypoint: [""]
  inherit:
    default: false
  variables:
    GIT_STRATEGY: none
  dependencies: []
  allow_failure: true
  resource_group: regreen-$CI_COMMIT_REF_SLUG
  timeout: 30 minutes
  script:
    - regreen ci

regreen after a failure:
  extends: .regreen
  rules:
    - if: $REGREEN_GITLAB__TOKEN && $CI_COMMIT_TAG == null
      when: on_failure

regreen after a success:
  extends: .regreen
  rules:
    - if: $REGREEN_GITLAB__TOKEN && $CI_COMMIT_TAG == null
      when: on_success
