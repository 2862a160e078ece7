# Six CPUs for the whole fleet. Research may borrow all of them until production wants its four.
apiVersion: quota.codeflare.dev/v1alpha1
kind: QuotaSubtree
metadata:
  name: company
  namespace: kube-system
  labels: {tree: department}
spec:
  children:
    - name: company
      quotas:
        requests: {cpu: 6}
---
apiVersion: quota.codeflare.dev/v1alpha1
kind: QuotaSubtree
metadata:
  name: departments
  namespace: kube-system
  labels: {tree: department}
spec:
  parent: company
  children:
    - name: research
      quotas:
        requests: {cpu: 2}
    - name: production
      quotas:
        hardLimit: true
        requests: {cpu: 4}
    # A job without the label "department" lands here, and only ever borrows.
    - name: default
