# Refuses a pod, or a workload's pod template, whose yunikorn.apache.org/user.info annotation names
# anybody but the sender, and refuses changes to that annotation. Queues' access lists, limits and
# placement rules rest on it. Needs Kubernetes 1.30 or later; see docs/from-yunikorn.md.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-user-annotation
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      # A write to a pod's status can change its annotations too.
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods, pods/status, replicationcontrollers]
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments, replicasets, statefulsets, daemonsets]
      - apiGroups: [batch]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [jobs, cronjobs]
  matchConditions:
    # Kubernetes' controllers copy the annotation from templates that this policy has checked.
    # Add any other account that submits work for others, and is trusted to say for whom.
    - name: sender-is-not-trusted
      expression: >-
        !(request.userInfo.username == 'system:kube-controller-manager' ||
          request.userInfo.username.startsWith('system:serviceaccount:kube-system:'))
  variables:
    # The annotation after the request and, for an update, before it; '' where there is none.
    - name: claims
      expression: >-
        (request.operation == 'UPDATE' ? [dyn(object), dyn(oldObject)] : [dyn(object)])
          .map(item, request.kind.kind == 'Pod' ? item :
                     request.kind.kind == 'CronJob' ? item.spec.jobTemplate.spec.template :
                     item.spec.template)
          .map(pod, pod.?metadata.?annotations[?'yunikorn.apache.org/user.info'].orValue(''))
    - name: claim
      expression: string(variables.claims[0])
    - name: earlier
      expression: "request.operation == 'UPDATE' ? string(variables.claims[1]) : ''"
    - name: unchanged
      expression: variables.claim == variables.earlier
    # CEL can't parse JSON, so only one plain form passes, in which every quotation mark delimits.
    - name: plain
      expression: >-
        variables.claim.matches(
          r'^\s*\{\s*"user"\s*:\s*"[^"\\]+"\s*' +
          r'(,\s*"groups"\s*:\s*\[\s*("[^"\\]*"\s*(,\s*"[^"\\]*"\s*)*)?\]\s*)?\}\s*$')
    - name: groups
      expression: >-
        variables.claim.find(r'(?s)"groups"\s*:.*').replace('"groups"', '', 1)
          .findAll('"[^"]*"').map(quoted, quoted.replace('"', ''))
  validations:
    - expression: >-
        variables.unchanged || request.operation == 'CREATE' ||
        (variables.earlier == '' && request.kind.kind != 'Pod')
      reason: Forbidden
      message: yunikorn.apache.org/user.info can't be changed or removed, or added to an existing pod
    - expression: variables.unchanged || variables.plain
      reason: Forbidden
      message: >-
        yunikorn.apache.org/user.info must read {"user": "NAME", "groups": ["GROUP"]}, in that order
        and with no backslashes; the groups are optional
    - expression: >-
        variables.unchanged || !variables.plain ||
        (variables.claim.split('"')[3] == request.userInfo.username &&
         variables.groups.all(group, group in request.userInfo.groups))
      reason: Forbidden
      messageExpression: >-
        'yunikorn.apache.org/user.info may name only the sender, ' + request.userInfo.username +
        ', and groups that the sender is in'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-user-annotation
spec:
  policyName: berth-user-annotation
  validationActions: [Deny]
