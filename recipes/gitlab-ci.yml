# Copy to .gitlab-ci.yml, or include it there, and add a nightly schedule for the default branch.
# It runs the scenarios in ./soak every night and on each merge request. A run that is worse than
# the nights before it fails the job.
#
# Set the variable SOAK_URL to the address of your copy of soak-VERSION-linux-x86_64.tar.gz.
# With a variable SOAK_WEBHOOK_URL, a night that needs attention is posted there. Mark that one
# as protected and masked, which keeps it from merge requests.
#
# The history is a cache, so several runners need a distributed cache. It is unprotected so that
# merge requests can read it: whoever can push a branch could also write a job that replaces it.
.soak:
  image: python:3 # any image with curl, glibc 2.28 or later, and what your scenarios run
  timeout: 5h
  variables:
    SOAK_DB: soak-history/soak.db
    SOAK_CACHE: $CI_PROJECT_DIR/.soak-cache
  before_script: # for plots in the report, install gnuplot-nox too
    - mkdir -p .soak soak-history
    - curl -fsSL --retry 3 -o .soak/soak.tar.gz "${SOAK_URL:?set it to the address of the archive}"
    - tar -xzf .soak/soak.tar.gz --strip-components=1 -C .soak
  script:
    - env -u SOAK_WEBHOOK_URL .soak/bin/soak run ./soak --compare --report report
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: report/junit.xml

soak-nightly:
  extends: .soak
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: soak-history
  after_script:
    - .soak/bin/soak prune --older-than 90d
    - if [ -n "${SOAK_WEBHOOK_URL:-}" ]; then .soak/bin/soak upload --to webhook; fi
  cache:
    - key: soak-history
      paths: [soak-history]
      unprotect: true
      when: always
    - key: soak-prepared # it holds code, so it stays protected
      paths: [.soak-cache]
      when: always

# It is compared with the nights of the target branch, and saves no cache.
soak-merge-request:
  extends: .soak
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  cache:
    - key: soak-history
      paths: [soak-history]
      unprotect: true
      policy: pull
